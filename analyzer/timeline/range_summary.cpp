#include "analyzer/timeline/range_summary.h"

#include <map>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/analyses/why/why_report.h"
#include "analyzer/models/time/busy_threads.h"
#include "analyzer/replay/missing_events.h"

namespace kreel::analyzer::timeline {
namespace {

struct UserRow {
  Task task;  // for a process, its leader if that ran
  double time = 0;
  double percent = 0, held_percent = 0;
  bool is_estimated = false;
};

// The cgroup's name, or the id of the process or thread.
std::pair<std::string, int32_t> user_key(const Task& task, CpuUser by) {
  if (by == CpuUser::cgroup) return {cgroup_label(task), 0};
  return {"", by == CpuUser::process && task.pid != Pid::unknown ? raw(task.pid) : raw(task.tid)};
}

std::vector<UserRow> add_up_users(const RangeSummary& summary, CpuUser by, const RangeSummary* held) {
  std::map<std::pair<std::string, int32_t>, UserRow> rows;
  const auto add = [&](const RangeSummary& from, bool is_held) {
    for (const RangeSummary::CpuUse& use : from.uses) {
      UserRow& row = rows.try_emplace(user_key(use.task, by), UserRow{use.task}).first->second;
      if (raw(use.task.pid) == raw(use.task.tid)) row.task = use.task;
      (is_held ? row.held_percent : row.percent) += 100 * use.time / nanoseconds_in(from.window);
      row.time += is_held ? 0 : use.time;
      row.is_estimated |= use.is_estimated;
    }
  };
  add(summary, false);
  if (held != nullptr) add(*held, true);
  std::vector<UserRow> ranked;
  for (const auto& [key, row] : rows) ranked.push_back(row);
  std::ranges::stable_sort(ranked, std::greater{},
                           [](const UserRow& row) { return std::abs(row.percent - row.held_percent); });
  return ranked;
}

// In the table "causes".
constexpr size_t kPercentColumn = 0, kKindColumn = 1;

void compare_causes(Table& causes, const Table& held) {
  const auto kind_of_row = [](const std::vector<Value>& row) { return *row[kKindColumn].get<std::string>(); };
  std::map<std::string, double> before;
  for (const std::vector<Value>& row : held.rows)
    before[kind_of_row(row)] = *row[kPercentColumn].get<double>();
  for (const auto& [kind, percent] : before) {
    if (std::ranges::count(causes.rows, kind, kind_of_row) > 0) continue;
    std::vector<Value>& row = causes.rows.emplace_back(causes.columns.size());
    row[kPercentColumn] = 0.0;
    row[kKindColumn] = kind;
  }
  for (std::vector<Value>& row : causes.rows) {
    const double percent = before[kind_of_row(row)], change = *row[kPercentColumn].get<double>() - percent;
    row.insert(row.begin() + 1, {percent, change});
  }
  causes.columns.insert(causes.columns.begin() + 1, {{"held_percent", "HELD %"}, {"change", "CHANGE"}});
}

}  // namespace

RangeSummary::RangeSummary(const TraceReader& trace, const Selection& selection, const SymbolOptions& symbols,
                           const Progress& progress) {
  Replay replay(trace, selection, symbols);
  const CauseFinder& finder = replay.model<CauseFinder>();
  TimeModel& model = finder.model();
  bool goes_on = true;
  replay.on_progress([&](Time time) { return goes_on = !progress || progress(time); });
  replay.run();
  if (!goes_on) return;
  model.refresh();
  window = model.window();
  // A part can be an estimate only because samples divide the time among kinds, which leaves the sum exact.
  const bool has_every_switch = model.ledger().sees_waits() && replay.omissions().empty() &&
                                replay.gaps().of(GapReason::lost).duration == Duration{};
  const Account* last = nullptr;
  model.visit_runs(window, [&](const TimePart& part) {
    if (std::exchange(last, part.account) != part.account) uses.push_back({part.account->task});
    uses.back().time += part.time;
    uses.back().is_estimated |= part.is_estimated && !has_every_switch;
  });
  try {
    require_waits(model);
    why = why_report(finder, window);
  } catch (const MissingEvents& missing) {
    lack = missing.what();
  }
  std::ranges::move(replay.warnings(), std::back_inserter(why.warnings));
}

Table cpu_use_table(const RangeSummary& summary, CpuUser by, const RangeSummary* held) {
  const bool is_task = by != CpuUser::cgroup;
  Table table{.columns = {{"name",
                           by == CpuUser::thread ? "THREAD"
                           : is_task             ? "PROCESS"
                                                 : "CGROUP",
                           kKey},
                          {"tid", by == CpuUser::thread ? "TID"
                                  : is_task             ? "PID"
                                                        : ""},
                          {"running_ns", "TIME", kMeasure},
                          {"percent", "% OF ONE CPU", kMeasure},
                          {"held_percent", held != nullptr ? "HELD %" : "", kMeasure},
                          {"change", held != nullptr ? "CHANGE" : "", kMeasure},
                          {"estimated", "ESTIMATED"},
                          {"cgroup_name", is_task ? "CGROUP" : ""}}};
  for (const UserRow& row : add_up_users(summary, by, held)) {
    table.rows.push_back({is_task ? std::string(row.task.comm.view()) : cgroup_label(row.task),
                          is_task ? Tid{user_key(row.task, by).second} : Tid::unknown, to_duration(row.time),
                          row.percent, row.held_percent, row.percent - row.held_percent, row.is_estimated,
                          row.task.cgroup != nullptr ? Value{row.task.cgroup->name()} : Value{}});
  }
  return table;
}

Table why_table(const RangeSummary& summary, std::string_view key, const RangeSummary* held) {
  const auto found = std::ranges::find(summary.why.tables, key, &Table::key);
  if (found == summary.why.tables.end()) return {};
  Table table = *found;
  if (held != nullptr && key == "causes") compare_causes(table, why_table(*held, key));
  return table;
}

}  // namespace kreel::analyzer::timeline
