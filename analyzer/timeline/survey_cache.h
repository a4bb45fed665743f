// Keeps the surveys of large traces on disk, so that a trace opens quickly the second time.
#pragma once

#include <filesystem>

#include "analyzer/timeline/survey.h"

namespace kreel::analyzer::timeline {

// An entry belongs to one trace id, one size of that trace, one set of symbol options and one build of this
// program. The cache only saves time, so none of its failures is an error.
class SurveyCache {
 public:
  static constexpr uint64_t kMostBytes = uint64_t{1} << 30;

  explicit SurveyCache(std::filesystem::path folder, uint64_t most_bytes = kMostBytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  // Null if there is no intact entry. The survey has no summary of leaks.
  std::shared_ptr<const Survey> load(const TraceReader& trace, const SymbolOptions& symbols) const;
  // Then removes the entries that were used longest ago, to stay within the bound. Stores nothing for a trace
  // that is unfinished or damaged, or that had to be unpacked or imported.
  void store(const TraceReader& trace, const SymbolOptions& symbols, const Survey& survey) const;
  void forget(const TraceReader& trace, const SymbolOptions& symbols) const;

 private:
  std::filesystem::path path_of(const TraceReader& trace, const SymbolOptions& symbols) const;
  void trim() const;

  std::filesystem::path folder_;
  uint64_t most_bytes_;
};

}  // namespace kreel::analyzer::timeline
