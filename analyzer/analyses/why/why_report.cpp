#include "analyzer/analyses/why/why_report.h"

#include "analyzer/models/time/busy_threads.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostTasks = 10;
// A smaller part of the time is listed, but not explained.
constexpr double kExplainedShare = 0.005;

std::string by_text(const TimeCause& cause) { return cause.by + (cause.is_inferred ? " (inferred)" : ""); }

std::string time_text(const TimeCause& cause) {
  const std::string time = format_duration(to_duration(cause.time));
  return cause.is_estimated ? time + " +/- " + format_duration(to_duration(cause.error)) : time;
}

// The columns that describe one cause. Text leaves out the stack, to keep the table short.
void add_cause_columns(Table& table) {
  const std::vector<Column> columns{{"kind", "KIND", kKey},
                                    {"time_ns", "", kMeasure},
                                    {"", "TIME"},
                                    {"estimated"},
                                    {"error_ns"},
                                    {"inferred"},
                                    {"by"},
                                    {"", "BY"},
                                    {"by_tid"},
                                    {"stack"}};
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
}

std::vector<Value> with_cause(std::vector<Value> row, const TimeCause& cause, Replay& replay) {
  const std::vector<Value> cells{to_string(cause.kind),
                                 to_duration(cause.time),
                                 time_text(cause),
                                 cause.is_estimated,
                                 to_duration(cause.error),
                                 cause.is_inferred,
                                 text_or_null(cause.by),
                                 by_text(cause),
                                 cause.blocker != nullptr ? cause.blocker->task.tid : Tid::unknown,
                                 replay.name(cause.stack)};
  row.insert(row.end(), cells.begin(), cells.end());
  return row;
}

Table task_table(const CauseFinder& finder, const std::vector<ThreadTime>& threads) {
  Table table{.key = "tasks",
              .title = "Who lost or ran most, each with its largest parts",
              .columns = {{"tid", "TID", kKey},
                          {"pid"},
                          {"comm", "COMM", kKey},
                          {"lost_ns", "LOST", kMeasure},
                          {"running_ns", "RAN", kMeasure}},
              .is_ranked = true};
  add_cause_columns(table);
  for (const ThreadTime& thread : std::span(threads).first(std::min(threads.size(), kMostTasks))) {
    std::vector<TimePart> parts = thread.parts;
    std::erase_if(parts,
                  [](const TimePart& part) { return !part.is_lost() && part.kind != TimeKind::on_cpu; });
    std::vector<TimeCause> causes = sum_by_kind(parts);
    const Task& task = thread.account->task;
    for (TimeCause& cause : causes) {
      if (cause.time < causes.front().time / 2) break;
      finder.explain(cause);
      table.rows.push_back(with_cause(
          {task.tid, task.pid, task.comm.view(), to_duration(thread.lost), to_duration(thread.running)},
          cause, finder.model().replay()));
    }
  }
  return table;
}

// Follows the largest loss that another task caused, or else the largest wait for one.
Table chain_table(const CauseFinder& finder, const std::vector<TimeCause>& causes, double total) {
  constexpr double kWorthFollowing = 0.05;
  Table table{.key = "chain", .columns = {{"tid", "TID", kKey}, {"comm", "COMM", kKey}}};
  add_cause_columns(table);
  const TimeCause* first = nullptr;
  for (const TimeCause& cause : causes) {
    if (cause.blocker == nullptr || cause.time < kWorthFollowing * total) continue;
    if (first == nullptr || (is_loss(cause.kind) && !is_loss(first->kind))) first = &cause;
  }
  // Without rows and titles, text leaves the table out.
  if (first == nullptr) return {.key = table.key};
  table.title = "What the tasks behind '" + std::string(to_string(first->kind)) +
                "' did meanwhile; the last is the root";
  for (const auto& [account, cause] : finder.chain(*first))
    table.rows.push_back(
        with_cause({account->task.tid, account->task.comm.view()}, cause, finder.model().replay()));
  return table;
}

}  // namespace

Report why_report(const CauseFinder& finder, TimeRange window) {
  Replay& replay = finder.model().replay();
  const BusyThreads busy(finder.model(), window);
  std::vector<TimePart> parts;
  for (const ThreadTime& thread : busy.threads)
    parts.insert(parts.end(), thread.parts.begin(), thread.parts.end());
  const double total = time_of(parts);
  std::vector<TimeCause> causes = sum_by_kind(parts);

  Table table{.key = "causes",
              .title = "Where the time went",
              .columns = {{"percent", "%", kMeasure}},
              .when_empty = "No selected thread did anything in that time."};
  add_cause_columns(table);
  for (TimeCause& cause : causes) {
    if (cause.time >= kExplainedShare * total) finder.explain(cause);
    table.rows.push_back(with_cause({100 * cause.time / total}, cause, replay));
  }
  Report report{.facts = {{"window_ns", "Window", length_of(window)},
                          {"threads", "Threads", busy.threads.size()},
                          {"idle_threads", busy.idle > 0 ? "Idle threads, left out" : "", busy.idle},
                          {"total_ns", "Their time", to_duration(total)}},
                .warnings = busy.warnings};
  if (!replay.selection().restricts_tasks() || busy.threads.size() > 1)
    report.tables.push_back(task_table(finder, busy.threads));
  const bool names_tasks = replay.selection().restricts_tasks();
  report.tables.insert(names_tasks ? report.tables.begin() : report.tables.end(), std::move(table));
  report.tables.push_back(chain_table(finder, causes, total));
  return report;
}

}  // namespace kreel::analyzer
