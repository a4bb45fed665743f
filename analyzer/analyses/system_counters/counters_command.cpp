// Shows the counters of the system and the target that `kreel-record --counters` samples.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/system_counters/cgroup_table.h"
#include "analyzer/models/system_counters/counter_series.h"
#include "analyzer/replay/glob_list.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostSampleRows = 1'000'000;

Value amount(const CounterInfo& counter, int64_t value) {
  if (counter.unit == CounterUnit::bytes) return ByteCount{static_cast<uint64_t>(std::abs(value)), value < 0};
  return counter.unit == CounterUnit::nanoseconds ? Value{Duration{value}} : Value{value};
}

// Formats a mean or a rate, which is never negative. Counts keep their fraction; sizes and times are rounded.
Value estimate(const CounterInfo& counter, std::optional<double> value) {
  constexpr double kMost = 9e18;
  if (!value || counter.unit == CounterUnit::count) return value;
  return amount(counter, std::llround(std::min(*value, kMost)));
}

Table level_table(std::string key, std::string title) {
  return {.key = std::move(key),
          .title = std::move(title),
          .columns = {{"name", "NAME", kKey},
                      {"unit", ""},
                      {"samples", "", kMeasure},
                      {"first", "FIRST", kMeasure},
                      {"last", "LAST", kMeasure},
                      {"change", "CHANGE", kMeasure},
                      {"min", "MIN", kMeasure},
                      {"mean", "MEAN", kMeasure},
                      {"max", "MAX", kMeasure}}};
}

std::vector<Value> level_row(const CounterSeries& series) {
  const CounterInfo& counter = series.counter;
  return {counter.name,
          to_string(counter.unit),
          series.samples,
          amount(counter, series.first.value),
          amount(counter, series.last.value),
          amount(counter, series.change()),
          amount(counter, series.min),
          estimate(counter, series.mean()),
          amount(counter, series.max)};
}

Table rate_table() {
  return {.key = "rates",
          .title = "Rates",
          .columns = {{"name", "NAME", kKey},
                      {"unit", ""},
                      {"samples", "", kMeasure},
                      {"increase", "INCREASE", kMeasure},
                      {"per_second", "PER SECOND", kMeasure},
                      {"peak_per_second", "PEAK", kMeasure}}};
}

std::vector<Value> rate_row(const CounterSeries& series) {
  const CounterInfo& counter = series.counter;
  const auto increase = static_cast<int64_t>(std::min<uint64_t>(series.increase, INT64_MAX));
  return {counter.name,
          to_string(counter.unit),
          series.samples,
          series.mean_rate() ? amount(counter, increase) : Value{},
          estimate(counter, series.mean_rate()),
          estimate(counter, series.peak_rate)};
}

std::vector<Table> summary_tables(std::vector<const CounterSeries*> all) {
  Table rates = rate_table(), levels = level_table("levels", "Levels");
  Table slabs = level_table("slabs", "Slab caches, by growth");
  slabs.is_ranked = true;
  const auto caches =
      std::ranges::stable_partition(all, [](auto* one) { return one->counter.group != "slab"; });
  // Counters that never changed come last, so that --top drops them first.
  std::stable_partition(all.begin(), caches.begin(),
                        [](auto* one) { return one->min != one->max || one->increase > 0; });
  std::ranges::stable_sort(caches, std::greater{},
                           [](auto* cache) { return std::pair(cache->change(), cache->last.value); });
  for (const CounterSeries* series : all) {
    if (series->counter.is_cumulative) {
      rates.rows.push_back(rate_row(*series));
    } else {
      (series->counter.group == "slab" ? slabs : levels).rows.push_back(level_row(*series));
    }
  }
  return {std::move(rates), std::move(levels), std::move(slabs)};
}

class Counters final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("-n,--name", "GLOB[,GLOB]",
                  "Only these counters or groups, such as memory or 'disk.*.busy_ns'", names_.setter());
    options.flag("--samples", "Print a row for each sample instead of the summary", lists_samples_);
  }

  void start(Replay& replay) override {
    replay_ = &replay;
    interval_ = counter_interval(replay.info());
    if (!interval_) throw MissingEvents(replay, "counters", "--counters");
    if (lists_samples_) {
      reader_ = &replay.model<CounterReader>();
      reader_->on_reading([this, &replay](const CounterReading& reading) {
        if (replay.selection().range.contains(reading.point.time) && wants(reading.counter) &&
            is_in_cgroups(reading.counter))
          list(reading);
      });
    } else {
      collector_.emplace(replay, 0, [this](const CounterInfo& counter) { return wants(counter); });
    }
  }

  Report report(Replay& replay) override {
    Report report{.facts = {{"sample_period_ns", replay.has_intervals() ? "" : "Sampled every", interval_}}};
    report.tables = lists_samples_ ? std::vector{sample_table()} : summary(replay);
    report.tables.front().when_empty = is_empty(report) ? "No samples." : "";
    if (is_empty(report) && !replay.has_intervals())
      report.warnings.push_back({WarningCode::empty_selection, why_empty(replay)});
    if (unlisted_ > 0) {
      report.warnings.push_back(
          {WarningCode::list_cut,
           format_count(unlisted_, "later sample") +
               " left out; use -i to list all, or select with --name, --from and --to"});
    }
    if (lists_samples_ ? reader_->has_overflowed() : collector_->has_overflowed())
      report.warnings.push_back(
          {WarningCode::left_out,
           "the trace has more counters than kreel reads, so the latest to appear are left out; 'kreel cut "
           "--from TIME' makes a trace that has them"});
    const Selection& selection = replay.selection();
    if (!selection.cpus.empty() || !selection.pids.empty() || !selection.comms.empty())
      report.warnings.push_back(
          {WarningCode::unused_option,
           "counters belong to no CPU or task, so --cpu, --pid and --comm do not apply"});
    return report;
  }

  void next_interval() override {
    if (collector_) collector_->clear();
    unlisted_ = 0;
  }

 private:
  static bool is_empty(const Report& report) {
    return std::ranges::all_of(report.tables, [](const Table& table) { return table.rows.empty(); });
  }

  // The answer can change, because a container's name may come later than its first counters.
  bool is_in_cgroups(const CounterInfo& counter) const {
    return replay_->selection().cgroups.empty() || replay_->is_selected_cgroup(counter.cgroup());
  }

  // A machine can have thousands of cgroups, so their single counters are listed only if the user names some.
  std::vector<Table> summary(const Replay& replay) const {
    std::vector<const CounterSeries*> listed = collector_->series(), of_cgroups;
    std::erase_if(listed, [this](const CounterSeries* one) { return !is_in_cgroups(one->counter); });
    const auto is_of_cgroup = [](const CounterSeries* one) { return !one->counter.cgroup().empty(); };
    std::ranges::copy_if(listed, std::back_inserter(of_cgroups), is_of_cgroup);
    if (names_.globs().empty() && replay.selection().cgroups.empty()) std::erase_if(listed, is_of_cgroup);
    std::vector<Table> tables = summary_tables(std::move(listed));
    if (!of_cgroups.empty())
      tables.insert(tables.end() - 1, cgroup_table(of_cgroups, replay.trace().cgroups()));
    return tables;
  }

  std::string why_empty(const Replay& replay) const {
    // wanted_ has entries only if some counter had a sample in the selected time.
    if (!wanted_.empty() && !replay.selection().cgroups.empty())
      return "no cgroup that has counters matches --cgroup; leave it out to see them all";
    if (!wanted_.empty()) {
      return fmt::format("no counter matches '{}'; leave out --name to see all counters",
                         join(names_.globs(), ","));
    }
    const bool is_narrowed = replay.selection().range != TimeRange{};
    return fmt::format(
        "counters were sampled every {}, and no sample is in {}", format_duration(*interval_),
        is_narrowed ? "the selected time; widen --from and --to" : "the trace; record for longer");
  }

  bool wants(const CounterInfo& counter) {
    if (counter.index >= wanted_.size()) wanted_.resize(counter.index + 1);
    std::optional<bool>& wanted = wanted_[counter.index];
    if (wanted) return *wanted;
    const bool has_cgroups = !replay_->selection().cgroups.empty();
    if (has_cgroups && counter.cgroup().empty()) return *(wanted = false);
    const auto is_its_group = [&](const std::string& glob) {
      return glob_matches(glob + ".*", counter.name) ||
             (has_cgroups &&
              (glob_matches(glob, counter.own_name()) || glob_matches(glob + ".*", counter.own_name())));
    };
    wanted = names_.admits(counter.name) || std::ranges::any_of(names_.globs(), is_its_group);
    return *wanted;
  }

  void list(const CounterReading& reading) {
    const CounterInfo& counter = reading.counter;
    if (rows_.size() == kMostSampleRows) {
      ++unlisted_;
      return;
    }
    rows_.push_back({reading.point.time, counter.name, to_string(counter.unit),
                     amount(counter, reading.point.value),
                     estimate(counter, counter.is_cumulative ? reading.rate() : std::nullopt)});
  }

  Table sample_table() {
    return {.key = "samples",
            .columns = {{"time_ns", "TIME", kKey},
                        {"name", "NAME", kKey},
                        {"unit", ""},
                        {"value", "VALUE", kMeasure},
                        {"per_second", "PER SECOND", kMeasure}},
            .rows = std::exchange(rows_, {})};
  }

  GlobList names_;
  bool lists_samples_ = false;

  const Replay* replay_ = nullptr;
  std::optional<Duration> interval_;
  std::vector<std::optional<bool>> wanted_;  // by CounterInfo::index
  std::optional<CounterCollector> collector_;
  CounterReader* reader_ = nullptr;
  std::vector<std::vector<Value>> rows_;
  uint64_t unlisted_ = 0;
};

}  // namespace

void add_counters_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "counters",
                 .summary = "CPU, memory, slab, pressure, network, disk and cgroup figures over time",
                 .examples = "kreel counters trace.kreel\n"
                             "kreel counters --name cpu,pressure -i 10s trace.kreel\n"
                             "kreel counters --name slab.dentry --samples --csv trace.kreel",
                 .preset = "counters",
                 .group = CommandGroup::inspect,
                 .make = [] { return std::make_unique<Counters>(); }});
}

}  // namespace kreel::analyzer
