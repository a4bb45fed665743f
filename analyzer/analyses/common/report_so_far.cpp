#include "analyzer/analyses/common/report_so_far.h"

#include <algorithm>

#include "analyzer/models/titles/titles.h"
#include "analyzer/results/accuracy.h"

namespace kreel::analyzer {
namespace {

// A table that has no column for the pid is looked up by its tids, which finds each process's main thread.
void add_titles(Table& table, const Titles& titles) {
  const auto find = [&](std::string_view key) { return std::ranges::find(table.columns, key, &Column::key); };
  const auto id = find("pid") != table.columns.end() ? find("pid") : find("tid");
  if (titles.empty() || id == table.columns.end() || find("comm") == table.columns.end()) return;
  const auto place = static_cast<size_t>(id - table.columns.begin());
  table.columns.push_back({"title", "TITLE"});
  for (std::vector<Value>& row : table.rows) {
    const auto* number = row[place].get<Identifier>();
    row.push_back(
        text_or_null(number != nullptr ? titles.of(Pid{static_cast<int32_t>(number->number)}) : ""));
  }
}

}  // namespace

Report report_so_far(Analysis& analysis, Replay& replay) {
  Report report = analysis.report(replay);
  const Accuracy accuracy = replay.omissions().empty() ? Accuracy::exact : analysis.accuracy_with_omissions();
  if (accuracy != Accuracy::exact) mark_inexact(report, accuracy);
  for (Table& table : report.tables) add_titles(table, replay.model<Titles>());
  const Warnings warnings = replay.warnings();
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  report.origin = replay.origin();
  report.clock = replay.time_labels().clock;
  return report;
}

}  // namespace kreel::analyzer
