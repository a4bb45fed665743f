#include "analyzer/results/accuracy.h"

#include <algorithm>
#include <array>

#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// The keys are part of the JSON format, and follow one convention in all analyses.
bool is_statistic(std::string_view key) {
  constexpr std::array<std::string_view, 14> kWords{"min",  "mean",   "stddev",    "p50",    "p95",
                                                    "p99",  "p999",   "percent",   "share",  "ratio",
                                                    "rate", "second", "histogram", "average"};
  return std::ranges::any_of(split(key, '_'), [&](std::string_view word) { return is_one_of(word, kWords); });
}

// A row with a start describes one occurrence, and says by itself if its duration is a lower bound.
bool lists_occurrences(const Table& table) {
  return std::ranges::any_of(table.columns, [](const Column& column) {
    return column.key == "start_ns" || column.key == "time_ns";
  });
}

class InexactFigures {
 public:
  void add(const std::string& key, const std::string& title, Accuracy accuracy) {
    if (accuracy == Accuracy::exact) return;
    by_key_.rows.push_back({key, accuracy == Accuracy::estimate ? "estimate" : "lower-bound"});
    if (!trim(title).empty()) add_once(accuracy == Accuracy::estimate ? estimates_ : lower_bounds_, title);
  }

  void add_to(Report& report) {
    if (by_key_.rows.empty()) return;
    report.facts.push_back({"accuracy", "", std::move(by_key_)});
    std::vector<std::string> parts;
    if (!lower_bounds_.empty()) parts.push_back("lower bounds: " + join(lower_bounds_, ", "));
    if (!estimates_.empty()) parts.push_back("estimates: " + join(estimates_, ", "));
    if (!parts.empty())
      report.warnings.push_back({WarningCode::inexact, "some figures are not exact; " + join(parts, "; ")});
  }

 private:
  Table by_key_{.is_map = true};
  std::vector<std::string> lower_bounds_, estimates_;
};

}  // namespace

void mark_inexact(Report& report, Accuracy of_sums) {
  const auto accuracy_of = [&](std::string_view key) {
    return is_statistic(key) ? Accuracy::estimate : of_sums;
  };
  InexactFigures figures;
  for (const Fact& fact : report.facts) {
    const Value& value = fact.value;
    const bool is_figure = value.get<uint64_t>() != nullptr || value.get<ByteCount>() != nullptr ||
                           value.get<Histogram>() != nullptr || fact.key.starts_with("total");
    if (is_figure) figures.add(fact.key, fact.title, accuracy_of(fact.key));
  }
  for (Table& table : report.tables) {
    if (lists_occurrences(table)) continue;
    for (Column& column : table.columns) {
      if (column.role != kMeasure || column.key.empty()) continue;
      if (column.accuracy == Accuracy::exact) column.accuracy = accuracy_of(column.key);
      figures.add(table.key + "." + column.key, table.rows.empty() ? "" : column.title, column.accuracy);
    }
  }
  figures.add_to(report);
}

}  // namespace kreel::analyzer
