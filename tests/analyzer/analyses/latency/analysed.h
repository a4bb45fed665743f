// Runs an analysis in this process, where its findings can be seen too.
#pragma once

#include "analyzer/results/report.h"
#include "support/json.h"

namespace kreel::test {

using namespace analyzer;

struct Analysed {
  Report report;
  Json json;

  const Json& operator[](const std::string& key) const { return json.at(key); }
  // The row of `rows` with this name. Throws if there is none.
  const Json& row(const std::string& name) const;
};

Analysed analyse(const std::string& name, const Arguments& options, const std::string& path);
std::vector<Analysed> analyse_intervals(const std::string& name, const Arguments& options,
                                        const std::string& path, std::optional<Duration> interval);

constexpr int64_t ns(Duration duration) { return duration.count(); }

}  // namespace kreel::test
