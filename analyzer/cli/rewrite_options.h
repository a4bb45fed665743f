// The arguments of every command that copies a trace, and the messages that it prints when it is done.
#pragma once

#include "analyzer/files/rewrite/trace_copy.h"
#include "format/base/options.h"

namespace kreel::analyzer {

class RewriteOptions {
 public:
  void declare(Options& options);

  // Throws UsageError if no output was named.
  std::span<const std::string> input() const;
  // Copies `trace`, which was opened from input(), and prints a summary on standard error.
  void save(const TraceReader& trace, std::span<Rewrite* const> stages,
            const WriterOptions& writer = {}) const;

 private:
  std::vector<std::string> inputs_;
  std::optional<std::string> output_;
};

}  // namespace kreel::analyzer
