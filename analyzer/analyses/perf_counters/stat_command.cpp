// Counts of software events, hardware events and tracepoints, in total and for each CPU.
#include <algorithm>
#include <set>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/perf_counters/count_ratios.h"
#include "analyzer/models/perf_counters/count_cells.h"

namespace kreel::analyzer {
namespace {

// More columns than this would not fit in a terminal.
constexpr size_t kMostShownColumns = 24;
constexpr size_t kMostCpuCells = size_t{1} << 22;

bool counts_time(const EventCounts& counts) {
  return counts.event.starts_with("task-clock") || counts.event.starts_with("cpu-clock");
}

// Merges two counts, so that a ratio is marked as an estimate if either count is one.
Count joined(Count one, const Count& other) {
  one.add(other);
  return one;
}

Table event_table(const std::vector<EventCounts>& events) {
  Table table{.key = "rows", .columns = {{"name", "EVENT", kKey}, {"event", "", kKey}, {"unit", ""}}};
  append_count_columns(table.columns);
  for (const EventCounts& counts : events) {
    table.rows.push_back({counts.label, counts.event, counts_time(counts) ? "ns" : "count"});
    append_count(table.rows.back(), counts.total, counts_time(counts));
  }
  return table;
}

Table ratio_table(const std::vector<EventCounts>& events, const std::vector<CountRatio>& ratios) {
  Table table{
      .key = "ratios",
      .columns = {{"name", "RATIO", kKey}, {"value", "VALUE", kMeasure}, {"estimated", ""}, {"remark", " "}}};
  const auto add = [&](const std::string& name, std::optional<double> value, const Count& basis) {
    if (value)
      table.rows.push_back(
          {name, value, basis.is_estimate(), basis.is_estimate() ? Value{"estimate"} : Value{}});
  };
  if (const auto clock = std::ranges::find_if(events, counts_time);
      clock != events.end() && clock->total.value)
    add("cpus_used", clock->total.per_second / 1e9, clock->total);
  for (const CountRatio& ratio : ratios) {
    const Count &upper = events[ratio.numerator].total, &lower = events[ratio.denominator].total;
    add(ratio.name, ratio.of(upper, lower), joined(upper, lower));
  }
  return table;
}

std::vector<Value> cpu_row(Cpu cpu, const std::vector<EventCounts>& events,
                           const std::vector<CountRatio>& ratios) {
  const auto count_of = [&](const EventCounts& counts) {
    const auto found = counts.by_cpu.find(cpu);
    return found == counts.by_cpu.end() ? Count{} : found->second;
  };
  std::vector<Value> cells{cpu};
  Count all;
  for (const EventCounts& counts : events) {
    cells.push_back(count_value(count_of(counts), counts_time(counts)));
    if (counts.by_cpu.contains(cpu)) all.add(count_of(counts));
  }
  for (const CountRatio& ratio : ratios)
    cells.emplace_back(ratio.of(count_of(events[ratio.numerator]), count_of(events[ratio.denominator])));
  cells.insert(cells.end(), {all.is_estimate(), all.is_partial, count_remark(all)});
  return cells;
}

// Text output has columns only for the events that happened.
Table cpu_table(const std::vector<EventCounts>& events, const std::vector<CountRatio>& ratios,
                bool has_rows) {
  Table table{.key = "cpus", .columns = {{"cpu", "CPU", kKey}}};
  const std::vector<Column> last{{"estimated", ""}, {"partial", ""}, {"remark", " "}};
  std::set<Cpu> cpus;
  size_t shown = 0;
  for (const EventCounts& counts : events) {
    const bool is_taken = counts.label == "cpu" || std::ranges::count(last, counts.label, &Column::key) > 0;
    const bool is_shown = counts.total.value > 0U && !counts.by_cpu.empty() && ++shown <= kMostShownColumns;
    table.columns.push_back(
        {is_taken ? "event " + counts.label : counts.label, is_shown ? counts.label : ""});
    for (const auto& [cpu, count] : counts.by_cpu) cpus.insert(cpu);
  }
  if (shown > kMostShownColumns) table.title = "By CPU, for the first events; --json and --csv have all";
  for (const CountRatio& ratio : ratios) table.columns.push_back({ratio.name, ratio.name});
  table.columns.insert(table.columns.end(), last.begin(), last.end());
  for (const Cpu cpu : has_rows ? cpus : std::set<Cpu>()) {
    if (table.rows.size() * table.columns.size() > kMostCpuCells) {
      ++table.omitted_rows;
    } else {
      table.rows.push_back(cpu_row(cpu, events, ratios));
    }
  }
  return table;
}

class Stat final : public Analysis {
 public:
  void declare(Options& options) override {
    options.flag("--no-cpus", "Leave out the table of CPUs", hides_cpus_);
  }

  bool needs_only_selected_time() const override { return true; }

  void start(Replay& replay) override {
    const std::vector<const EventType*> types = count_types(replay.info());
    if (types.empty()) throw MissingEvents(replay, "counted events", "--preset stat");
    is_of_all_tasks_ = types.front()->whole_machine;
    totals_.emplace(replay, types);
  }

  Report report(Replay& replay) override {
    const std::vector<EventCounts> events = totals_->counts();
    const std::vector<CountRatio> ratios = find_ratios(events);
    Report report{
        .facts = totals_->facts(),
        .tables = {event_table(events), ratio_table(events, ratios), cpu_table(events, ratios, !hides_cpus_)},
        .warnings = totals_->warnings()};
    report.facts.push_back(
        {"counted_in", replay.has_intervals() ? "" : "Scope", is_of_all_tasks_ ? "all tasks" : "the target"});
    report.tables.front().when_empty = "No readings.";
    if (totals_->empty()) report.tables.front().rows.clear();
    if (replay.selection().restricts_tasks())
      report.warnings.push_back(
          {WarningCode::unused_option,
           "counts belong to no task, so --pid, --comm and --cgroup do not apply; record with -p or -G"});
    if (replay.info().presets == std::vector<std::string>{"stat"} &&
        std::ranges::any_of(replay.info().types, &EventType::is_sample))
      report.warnings.push_back({WarningCode::unused_option,
                                 "the events given with -e were recorded, not counted; see them with 'kreel "
                                 "top', or record with --count"});
    return report;
  }

  void next_interval() override { totals_->clear(); }

 private:
  bool hides_cpus_ = false;
  bool is_of_all_tasks_ = false;
  std::optional<CountTotals> totals_;
};

}  // namespace

void add_stat_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "stat",
                 .summary = "Counts of software and hardware events by CPU, with IPC and miss rates",
                 .examples = "kreel stat trace.kreel\n"
                             "kreel stat -i 1s --cpu 0-3 trace.kreel\n"
                             "kreel-record --count kernel,ipc -o - | kreel stat -i 1s -",
                 .preset = "stat",
                 .group = CommandGroup::inspect,
                 .make = [] { return std::make_unique<Stat>(); }});
}

}  // namespace kreel::analyzer
