// How many locked instructions stalled the memory bus, and where they were.
#include <absl/container/flat_hash_map.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/models/perf_counters/count_cells.h"
#include "analyzer/replay/empty_selection.h"
#include "format/base/contains.h"
#include "format/base/saturating.h"

namespace kreel::analyzer {
namespace {

// A trace imported from perf has the vendor's name for the event.
bool is_split_lock(const EventType& type) {
  const auto has = [&](std::string_view part) { return contains(type.name, part); };
  return type.attributes.has(kSplitLockAttribute) ||
         (type.is_sample() &&
          (has("sq_misc.split_lock") || has("sq_misc.bus_lock") || has("ls_locks.bus_lock")));
}

Value mode_name(uint64_t mode) {
  if (mode == PERF_RECORD_MISC_KERNEL) return "kernel";
  if (mode == PERF_RECORD_MISC_USER) return "user";
  if (mode == PERF_RECORD_MISC_GUEST_KERNEL) return "guest kernel";
  return mode == PERF_RECORD_MISC_GUEST_USER ? Value{"guest user"} : Value{};
}

class SplitLock final : public Analysis {
 public:
  bool needs_only_selected_time() const override { return true; }

  void start(Replay& replay) override {
    const auto& types = replay.info().types;
    const auto find = [&](const auto& is_of_kind) {
      const auto found = std::ranges::find_if(
          types, [&](const EventType& type) { return is_of_kind(type) && is_split_lock(type); });
      return found == types.end() ? nullptr : &*found;
    };
    const EventType* sampled = find([](const EventType& type) { return type.is_sample(); });
    if (sampled == nullptr) throw MissingEvents(replay, "split locks", "--preset split-lock -a");
    subscribe(replay, *sampled);
    // Counter readings cover all recorded tasks, so the count for selected tasks must come from the samples.
    const EventType* counted = find([](const EventType& type) { return counted_event(type).has_value(); });
    if (counted != nullptr && !replay.selection().restricts_tasks())
      totals_.emplace(replay, std::vector{counted});
  }

  Report report(Replay& replay) override {
    Tally sampled;
    for (const auto& [place, tally] : places_) sampled.add(tally.locks, tally.samples);
    const bool is_counted = totals_ && !totals_->empty();
    const EventCounts counts = is_counted ? totals_->counts().front() : EventCounts{};
    const bool is_from_counter = counts.total.value.has_value();
    const uint64_t count = counts.total.value.value_or(sampled.locks);
    const Value remark = is_from_counter ? count_remark(counts.total) : Value{"estimate, from the samples"};
    Report report{.facts = {{"count", "Split locks", count},
                            {"estimated", "", !is_from_counter || counts.total.is_estimate()},
                            {"partial", "", counts.total.is_partial},
                            {"remark", " ", remark},
                            {"samples", "Samples", sampled.samples}},
                  .tables = {cpu_table(counts), place_table(replay, sampled)}};
    if (totals_) {
      for (Fact& fact : totals_->facts()) report.facts.push_back(std::move(fact));
    }
    if (is_counted) report.warnings = totals_->warnings();
    if (places_.empty() && count == 0) warn_of_empty_selection(replay, "split lock", report.warnings);
    return report;
  }

  void next_interval() override {
    if (totals_) totals_->clear();
    places_.clear();
  }

 private:
  // A guest's address is in none of the host's mappings, and so has no stack.
  using Place = std::tuple<Task, StackId, uint64_t /*mode*/, uint64_t /*address without a stack*/>;
  struct Tally {
    uint64_t locks = 0;
    uint64_t samples = 0;
    size_t order = 0;  // ranks places with equal counts by their first sample

    void add(uint64_t more_locks, uint64_t more_samples) {
      locks = saturating_sum(locks, more_locks);
      samples += more_samples;
    }
  };

  void subscribe(Replay& replay, const EventType& type) {
    has_stacks_ = type.attributes.has("stack");
    const auto on_sample = [this, &replay, period = type.find_integer(sample_field::kPeriod),
                            mode = type.find_integer(sample_field::kMode),
                            address = type.find_integer(sample_field::kIp)](const Event& event) {
      if (!replay.selection().has(event)) return;
      const auto read = [&](const Field* field, uint64_t otherwise) {
        return field != nullptr ? event.record.integer(*field) : otherwise;
      };
      const Place place{*event.task, replay.stacks().keep(event.stack), read(mode, 0),
                        event.stack == nullptr ? read(address, 0) : 0};
      places_.try_emplace(place, Tally{.order = places_.size()}).first->second.add(read(period, 1), 1);
    };
    replay.on(type, on_sample, Edges::include);
  }

  static Table cpu_table(const EventCounts& counts) {
    Table table{.key = "cpus", .columns = {{"cpu", "CPU", kKey}}};
    append_count_columns(table.columns);
    for (const auto& [cpu, count] : counts.by_cpu) {
      if (count.value == 0U && !count.is_partial) continue;
      table.rows.push_back({cpu});
      append_count(table.rows.back(), count);
    }
    return table;
  }

  Table place_table(Replay& replay, const Tally& all) const {
    Table table{.key = "rows",
                .title = "Where the locks happened (each sample stands for one sampling period of locks)",
                .columns = {{"count", "LOCKS", kMeasure},
                            {"percent", "%", kMeasure},
                            {"samples", "SAMPLES", kMeasure},
                            {"comm", "TASK", kKey},
                            {"pid", "", kKey},
                            {"tid", "TID", kKey},
                            {"mode", "MODE", kKey},
                            {"address", "ADDRESS", kKey},
                            {"name", "FUNCTION", kKey},
                            {"stack", has_stacks_ ? "STACK" : "", kKey}},
                .when_empty = "No split lock was sampled.",
                .is_ranked = true};
    std::vector<std::pair<Place, Tally>> ranked(places_.begin(), places_.end());
    std::ranges::sort(ranked, {},
                      [](const auto& one) { return std::pair(~one.second.locks, one.second.order); });
    for (const auto& [place, tally] : ranked) {
      const auto& [task, stack, mode, bare_address] = place;
      const CallStack frames = replay.name(stack);
      const uint64_t address = frames.empty() ? bare_address : frames.front().address;
      table.rows.push_back(
          {tally.locks,
           100 * static_cast<double>(tally.locks) / static_cast<double>(std::max<uint64_t>(all.locks, 1)),
           tally.samples, task.comm.view(), task.pid, task.tid, mode_name(mode),
           address != 0 ? Value{Address{address}} : Value{},
           frames.empty() ? Value{} : Value{frames.front().name}, frames});
    }
    return table;
  }

  std::optional<CountTotals> totals_;
  absl::flat_hash_map<Place, Tally> places_;
  bool has_stacks_ = false;
};

}  // namespace

void add_split_lock_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "split-lock",
                 .summary = "Locked instructions that stalled the memory bus: how many, and where",
                 .examples =
                     "kreel split-lock trace.kreel\n"
                     "kreel-record --preset split-lock --period 1000 --guest -o - | kreel split-lock -i 1s -",
                 .preset = "split-lock",
                 .make = [] { return std::make_unique<SplitLock>(); }});
}

}  // namespace kreel::analyzer
