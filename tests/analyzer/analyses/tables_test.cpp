// What comparing two traces will rely on, checked for every analysis on the recorded traces.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/render/json_report.h"
#include "analyzer/render/text_report.h"
#include "analyzer/results/signed_distribution.h"
#include "support/paths.h"

namespace kreel::test {
namespace {

using namespace analyzer;
using namespace std::chrono_literals;
using Distributions = std::shared_ptr<const SignedDistribution>;

// Empty if the trace cannot feed the analysis, or if that needs options.
std::vector<Report> reports_of(const AnalysisEntry& entry, const TraceReader& trace,
                               std::optional<Duration> interval = {}) try {
  std::vector<Report> reports;
  Replay replay(trace, {});
  run_analysis(*entry.make(), replay, interval, [&](Report report) { reports.push_back(std::move(report)); });
  return reports;
} catch (const Error&) {
  return {};
}

bool is_amount(const Value& value) {
  return value.is_null() || value.get<int64_t>() || value.get<uint64_t>() || value.get<double>() ||
         value.get<ByteCount>() || value.get<Duration>() || value.get<Distributions>();
}

void expect_keys_and_measures(const Table& table) {
  std::set<std::string> seen;
  for (const auto& row : table.rows) {
    std::string keys, storage;
    for (size_t i = 0; i < row.size(); ++i) {
      const Column& column = table.columns.at(i);
      EXPECT_TRUE(column.role != kMeasure || is_amount(row[i])) << column.key;
      const Cell cell = to_cell(row[i], {}, storage);
      if (column.role == kKey) keys += std::to_string(cell.bits) + std::string(cell.bytes) + "|";
    }
    ASSERT_NE(keys, "") << "no column is a key";
    ASSERT_TRUE(seen.insert(keys).second) << "two rows have the keys " << keys;
  }
}

TEST(Tables, KeysTellRowsApartAndMeasuresAreAmounts) {
  size_t checked = 0;
  for (const auto& scenario : std::filesystem::directory_iterator(source_path("testdata/6.1"))) {
    if (!exists(scenario.path() / "trace.kreel")) continue;
    const TraceReader trace = TraceReader::open(scenario.path() / "trace.kreel");
    for (const AnalysisEntry& entry : all_analyses()) {
      for (const Report& report : reports_of(entry, trace)) {
        for (const Table& table : report.tables) {
          if (table.key.empty() || table.is_map || table.rows.empty()) continue;
          SCOPED_TRACE(scenario.path().filename().string() + ": " + entry.name + ": " + table.key);
          expect_keys_and_measures(table);
          ++checked;
        }
      }
    }
  }
  EXPECT_GT(checked, 100);
}

TEST(Tables, TheDistributionsOfIntervalsMergeIntoThatOfTheWhole) {
  const TraceReader trace = TraceReader::open(source_path("testdata/6.1/latency-healthy/trace.kreel"));
  const std::vector<AnalysisEntry> entries = all_analyses();
  const AnalysisEntry& entry = *std::ranges::find(entries, "latency runqueue", &AnalysisEntry::name);
  const auto merged_statistics = [](const std::vector<Report>& reports) {
    SignedDistribution all;
    for (const Report& report : reports) {
      for (const auto& row : report.tables.at(0).rows) {
        for (const Value& value : row) {
          if (const auto* values = value.get<Distributions>()) all.merge(**values);
        }
      }
    }
    EXPECT_GT(all.count(), 100);
    Table table{.key = "rows", .columns = statistics_columns(), .rows = {{}}};
    all.append_statistics(table.rows[0], true);
    return to_text(Report{.tables = {table}});
  };
  const std::vector<Report> intervals = reports_of(entry, trace, 100ms);
  ASSERT_GT(intervals.size(), 2);
  EXPECT_EQ(merged_statistics(intervals), merged_statistics(reports_of(entry, trace)));
}

TEST(Tables, WideCharactersTakeTwoColumns) {
  const Table table{.columns = {{"comm", "TASK"}, {"count", "N"}}, .rows = {{"数据库", 1}, {"sqlite", 2}}};
  EXPECT_EQ(to_text(Report{.tables = {table}}), "TASK    N\n数据库  1\nsqlite  2\n");
}

TEST(Warnings, HaveTheirCodesInJson) {
  EXPECT_EQ(to_json(Report{.warnings = {{WarningCode::list_cut, "few"}, {WarningCode::gap, "lost"}}}),
            R"({"warnings":["few","lost"],"warning_codes":["list-cut","gap"]})"
            "\n");
}

}  // namespace
}  // namespace kreel::test
