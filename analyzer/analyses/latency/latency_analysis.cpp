#include "analyzer/analyses/latency/latency_analysis.h"

#include <fmt/core.h>

#include "analyzer/analyses/latency/waker_cells.h"
#include "analyzer/models/kernel/syscall_names.h"
#include "analyzer/replay/empty_selection.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kOutliers = 10'000;
constexpr size_t kDetailedOutliers = 500;

template <typename T>
void append_all(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// A fact that text output leaves out if the count is 0.
Fact count_fact(std::string key, std::string_view title, uint64_t count) {
  return {std::move(key), std::string(count > 0 ? title : ""), count};
}

}  // namespace

LatencyAnalysis::LatencyAnalysis(Style style)
    : style_(std::move(style)), outliers_(kOutliers), reported_outliers_(kOutliers) {}

void LatencyAnalysis::declare(Options& options) {
  declare_grouping(options, [this](Grouping grouping) { style_.grouping = grouping; });
  options.value("--than", "DURATION", "List the measurements longer than this, with stack traces",
                store(than_, parse_duration_or_ms));
  options.flag("--detail", "With --than: show each outlier's events, and who had the CPU", shows_detail_);
  options.flag("--hist", "Print a histogram for each row", shows_histograms_);
  options.value("--heatmap", "OUT.svg", "Draw a heat map of the latencies over time", store(heat_map_path_));
}

void LatencyAnalysis::start(Replay& replay) {
  if (shows_detail_ && !lists_outliers())
    throw UsageError("--detail describes the outliers; choose them with --than, such as --than 10ms");
  replay_ = &replay;
  selects_all_ = replay.selection() == Selection{};
  rows_ = LatencyRows(style_.grouping);
  if (keeps_heat_map_ || heat_map_path_) start_heat_map();
  if (shows_detail_) {
    outliers_ = Longest<Outlier>(kDetailedOutliers);
    history_.emplace(replay, context_events(replay.info()));
    history_->watch(scheduler());
  }
  subscribe(replay);
}

void LatencyAnalysis::start_heat_map() {
  heat_map_.emplace(std::max(replay_->origin(), replay_->selection().range.begin));
  heat_map_labels_ = {.title = style_.title, .origin = replay_->origin()};
  replay_->on_gap(
      [this](const Gap& gap) {
        const bool matters = !is_omission(gap.reason) || replay_->uses_events_of(gap);
        if (matters && replay_->selection().range.touches(gap.begin, gap.end))
          heat_map_labels_.shade(gap, *heat_map_);
      },
      Standby::include);
}

std::vector<EventMatch> LatencyAnalysis::context_events(const TraceInfo& info) const {
  std::vector<EventMatch> events;
  for (const EventType& type : info.types) {
    if (type.is_sample()) events.push_back({&type, Filter("", type)});
  }
  return events;
}

Scheduler& LatencyAnalysis::scheduler() {
  if (scheduler_ == nullptr) scheduler_ = &replay_->model<Scheduler>();
  if (lists_outliers() && style_.has_wakers) scheduler_->keep_stacks();
  return *scheduler_;
}

SubjectId LatencyAnalysis::add_subject(Subject subject) {
  subjects_.push_back(std::move(subject));
  return SubjectId{static_cast<uint32_t>(subjects_.size() - 1)};
}

bool LatencyAnalysis::is_selected(const Measurement& measurement) const {
  const Selection& selection = replay_->selection();
  const Moment& start = measurement.start;
  return selection.range.touches(start.time, measurement.end) && selection.has_task(start.task) &&
         (selection.has_cpu(start.cpu) || selection.has_cpu(measurement.end_cpu));
}

bool LatencyAnalysis::is_left_out(const Measurement& measurement) const {
  if (!narrowing_) return false;
  const Subject& subject = subjects_[raw(measurement.subject)];
  return (narrowing_->subject.empty() ? subject.is_idle : subject.name != narrowing_->subject) ||
         (narrowing_->tid != Tid::unknown && measurement.start.task.tid != narrowing_->tid);
}

void LatencyAnalysis::draw_and_list(const Measurement& measurement) {
  if (is_left_out(measurement)) return;
  const bool is_named = narrowing_ && !narrowing_->subject.empty();
  if (heat_map_ && (is_named || subjects_[raw(measurement.subject)].in_total))
    heat_map_->add(measurement.start.time, static_cast<uint64_t>(measurement.duration().count()));
  if (measurement.duration() <= than_) return;
  offer(outliers_, measurement, false);
  if (has_listener()) announce_outlier(measurement);
}

void LatencyAnalysis::announce_outlier(const Measurement& measurement) const {
  const Moment& start = measurement.start;
  const std::string& name = style_.name_heading.empty() ? style_.title : name_of(measurement.subject);
  announce(
      {Alert::Kind::outlier, start.time, measurement.end,
       fmt::format("{}: {}, {}", name, format_duration(measurement.duration()), name_and_tid(start.task))});
}

void LatencyAnalysis::still_open(SubjectId subject, const Moment& start, const Waker* waker, uint64_t tag) {
  const Measurement measurement{subject, start, replay_->observed_end(), start.cpu, {}, {}, waker, tag};
  if (measurement.duration() > than_ && is_selected(measurement) && !is_left_out(measurement))
    offer(reported_outliers_, measurement, true);
}

void LatencyAnalysis::offer(Longest<Outlier>& outliers, const Measurement& measurement, bool ongoing) const {
  outliers.offer(measurement.duration(), [&] {
    Outlier outlier{.measurement = measurement, .ongoing = ongoing};
    if (const Waker* waker = std::exchange(outlier.measurement.waker, nullptr)) outlier.waker = *waker;
    if (history_) outlier.detail = std::make_shared<const Detail>(history_->during(measurement));
    return outlier;
  });
}

Report LatencyAnalysis::report(Replay& replay) {
  reported_outliers_ = outliers_;
  Report report{.facts = facts(visit_open())};
  report.tables.push_back(row_table());
  if (report.tables.front().rows.empty()) warn_of_empty_selection(replay, "measurement", report.warnings);
  if (lists_outliers()) {
    report.tables.push_back(outlier_table());
    warn_of_cut_list("longest", report.tables.back().rows.size(), reported_outliers_.offered(), "outlier",
                     "raise --than", report.warnings);
  }
  if (shows_detail_ && scheduler_->events().switches == nullptr)
    report.warnings.push_back(
        {WarningCode::missing_events,
         "this trace does not show which tasks had the CPU; also record with '--preset sched'"});
  if (heat_map_) heat_map_->reach(std::min(replay.observed_end(), replay.selection().range.end));
  if (heat_map_path_)
    report.attachments.push_back({*heat_map_path_, draw_heat_map(*heat_map_, heat_map_labels_)});
  conclude(report);
  return report;
}

void LatencyAnalysis::next_interval() {
  rows_ = LatencyRows(style_.grouping);
  unpaired_before_ = *unpaired_;
  outliers_.clear();
}

std::vector<Fact> LatencyAnalysis::facts(uint64_t open) const {
  Distribution total;
  uint64_t picked = 0;
  for (const LatencyRow* row : rows_.ranked()) {
    picked += row->picked.count();
    if (subjects_[raw(row->subject)].in_total) total.merge(row->durations);
  }
  const Unpaired unpaired = *unpaired_ - unpaired_before_;
  std::vector<Fact> facts{{"count", "Measured", total.count() + picked}};
  if (style_.counts_unpaired) {
    facts.push_back(
        count_fact("unmatched_starts", "Starts without an end", unpaired.starts + unpaired.cut + open));
    facts.push_back(count_fact("unmatched_ends", "Ends without a start", unpaired.ends));
  }
  facts.push_back(
      count_fact("cut_by_gaps", style_.counts_unpaired ? "Starts cut by gaps" : "Cut by gaps", unpaired.cut));
  facts.push_back(
      count_fact("still_open", style_.counts_unpaired ? "Starts still open" : "Still open", open));
  if (lists_outliers())
    facts.push_back({"outlier_count", "Longer than " + format_duration(than_), reported_outliers_.offered()});
  facts.push_back({"histogram", total.count() > 0 ? style_.title : "", total.histogram()});
  return facts;
}

Table LatencyAnalysis::row_table() const {
  const Grouping grouping = rows_.grouping();
  const bool by_name = grouping == Grouping::task || grouping == Grouping::comm;
  // An analysis with only one subject names each row after its task or CPU.
  const bool has_subjects = !style_.name_heading.empty();
  Table table{.key = "rows",
              .columns = {{"name",
                           has_subjects ? style_.name_heading
                           : by_name    ? "TASK"
                                        : "GROUP",
                           kKey}},
              .when_empty = "Nothing was measured.",
              .is_ranked = true};
  append_all(table.columns, style_.subject_columns);
  if (by_name) table.columns.push_back({"comm", has_subjects ? "TASK" : "", kKey});
  if (grouping == Grouping::task) append_all(table.columns, {{"pid", "", kKey}, {"tid", "TID", kKey}});
  if (grouping == Grouping::cpu) table.columns.push_back({"cpu", has_subjects ? "CPU" : "", kKey});
  if (grouping == Grouping::cgroup)
    append_all(table.columns, {{"cgroup", "", kKey}, {"cgroup_name", has_subjects ? "CGROUP" : ""}});
  append_all(table.columns, statistics_columns());
  append_all(table.columns, style_.row_columns);
  if (style_.has_errors)
    append_all(table.columns, {{"errors", "ERRORS", kMeasure}, {"error_counts", ""}, {"error_names", " "}});
  if (shows_histograms_) table.columns.push_back({"histogram", "HISTOGRAM"});
  if (grouping == Grouping::task) append_all(table.columns, cgroup_columns());

  for (const LatencyRow* row : rows_.ranked()) {
    const Subject& subject = subjects_[raw(row->subject)];
    std::vector<Value>& cells = table.rows.emplace_back();
    cells.emplace_back(has_subjects || grouping == Grouping::none ? subject.name
                       : by_name                                  ? std::string(row->task.comm.view())
                       : grouping == Grouping::cgroup             ? cgroup_label(row->task)
                                                                  : fmt::format("CPU {}", raw(row->cpu)));
    append_all(cells, subject.cells);
    if (by_name) cells.emplace_back(row->task.comm.view());
    if (grouping == Grouping::task) append_all(cells, {row->task.pid, row->task.tid});
    if (grouping == Grouping::cpu) cells.emplace_back(row->cpu);
    if (grouping == Grouping::cgroup) append_cgroup(cells, row->task);
    append_statistics(cells, row->durations, row->picked);
    append_all(cells, row_cells(*row));
    if (style_.has_errors) {
      auto errors = row->errors;
      std::ranges::stable_sort(errors, std::greater{}, &std::pair<int64_t, uint64_t>::second);
      uint64_t total = 0;
      Table counts{.is_map = true};
      std::vector<std::string> names;
      for (const auto& [code, count] : errors) {
        total += count;
        names.push_back(errno_name(replay_->info().architecture, code));
        counts.rows.push_back({names.back(), count});
      }
      append_all(cells, {total, std::move(counts), std::move(names)});
    }
    if (shows_histograms_) cells.emplace_back(row->durations.histogram());
    if (grouping == Grouping::task) append_cgroup(cells, row->task);
  }
  return table;
}

Table LatencyAnalysis::outlier_table() {
  Table table{.key = "outliers",
              .title = "Longer than " + format_duration(than_),
              .columns = {{"name", style_.name_heading, kKey},
                          {"start_ns", "START", kKey},
                          {"duration_ns", "DURATION", kMeasure},
                          {"ongoing", "ONGOING"},
                          {"comm", "TASK", kKey},
                          {"pid", "", kKey},
                          {"tid", "TID", kKey},
                          {"cpu", "CPU", kKey},
                          {"end_cpu", ""},
                          {"stack", "STACK"}},
              .is_ranked = true};
  append_all(table.columns, style_.outlier_columns);
  append_all(table.columns,
             style_.has_wakers ? waker_columns() : std::vector<Column>{{"end_stack", "STACK AT THE END"}});
  if (shows_detail_)
    append_all(table.columns,
               {{"cpu_holders", "HELD"}, {"events", "EVENTS"}, {"events_omitted", ""}, {"events_whole", ""}});

  table.columns.push_back({"lower_bound", "LOWER BOUND", ColumnRole::detail, /*is_sparse=*/true});
  append_all(table.columns, cgroup_columns());

  bool has_stacks = false;
  for (const auto& [duration, outlier] : reported_outliers_.sorted()) {
    const Measurement& measurement = outlier.measurement;
    has_stacks |= measurement.start.stack != StackId::none || measurement.end_stack != StackId::none ||
                  outlier.waker.stack != StackId::none;
    const Moment& start = measurement.start;
    std::vector<Value> cells{name_of(measurement.subject),
                             start.time,
                             duration,
                             outlier.ongoing,
                             start.task.comm.view(),
                             start.task.pid,
                             start.task.tid,
                             start.cpu,
                             measurement.end_cpu,
                             replay_->name(start.stack)};
    append_all(cells, outlier_cells(measurement));
    if (style_.has_wakers) {
      append_waker(cells, outlier.waker, *replay_);
    } else {
      cells.emplace_back(replay_->name(measurement.end_stack));
    }
    if (const Detail* detail = outlier.detail.get()) {
      append_all(cells, {detail->holder_table(duration), detail->event_table(*replay_, start.time),
                         detail->omitted_lines, detail->omitted_lines == 0 && !detail->lacks_beginning});
    }
    cells.push_back(measurement.is_lower_bound ? Value(true) : Value());
    append_cgroup(cells, start.task);
    table.rows.push_back(std::move(cells));
  }
  if (!has_stacks) table.title += " (record with -g for stacks)";
  return table;
}

}  // namespace kreel::analyzer
