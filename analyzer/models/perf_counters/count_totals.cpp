#include "analyzer/models/perf_counters/count_totals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/models/system_counters/note_loss.h"
#include "format/base/saturating.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::vector<std::string> label_all(const std::vector<const EventType*>& types) {
  std::vector<std::string> labels;
  std::map<std::string, size_t> uses;
  for (const EventType* type : types) {
    std::string label(type->attributes.get("alias").value_or(*counted_event(*type)));
    if (!type->attributes.has("alias") && !type->filter.empty()) label += "/" + type->filter + "/";
    const size_t use = ++uses[label];
    labels.push_back(use == 1 ? label : fmt::format("{} ({})", label, use));
  }
  return labels;
}

// True if the recorder was killed, a CPU did not answer it, or the trace's end was cut off. Always false with
// -i, where each report gives its own times.
bool lacks_last_reading(const Replay& replay, const std::optional<TimeRange>& covered) {
  const Time end = replay.status().end;
  return covered && covered->end < end && replay.selection().range.end > end && !replay.has_intervals();
}

}  // namespace

void Count::add(const Count& other) {
  if (other.value) value = saturating_sum(value.value_or(0), *other.value);
  raw = saturating_sum(raw, other.raw);
  per_second += other.per_second;
  enabled_ns += other.enabled_ns;
  running_ns += other.running_ns;
  is_partial |= other.is_partial || !other.value;
}

std::vector<const EventType*> count_types(const TraceInfo& info) {
  std::vector<const EventType*> types;
  for (const EventType& type : info.types) {
    if (counted_event(type)) types.push_back(&type);
  }
  return types;
}

// Each reading is scaled separately, as the load and the event's share of a hardware counter vary over time.
void CountTotals::Sum::add(const CountReading& reading) {
  const auto enabled = static_cast<double>(reading.enabled_ns),
             running = static_cast<double>(reading.running_ns);
  raw = saturating_sum(raw, reading.count);
  scaled += static_cast<double>(reading.count) * (running > 0 ? enabled / running : 1);
  enabled_ns += enabled;
  enabled_unrun_ns += running > 0 ? 0 : enabled;
  running_ns += running;
  span_ns += static_cast<double>(reading.span.count());
  is_partial |= reading.is_partial;
}

Count CountTotals::Sum::count() const {
  constexpr double kMost = 1.8e19;
  Count count{
      .value = raw, .raw = raw, .enabled_ns = enabled_ns, .running_ns = running_ns, .is_partial = is_partial};
  if (count.is_estimate()) {
    const double known_ns = enabled_ns - enabled_unrun_ns;
    count.value.reset();
    if (known_ns > 0)
      count.value = static_cast<uint64_t>(std::min(std::round(scaled * enabled_ns / known_ns), kMost));
  }
  if (span_ns > 0) count.per_second = static_cast<double>(count.value.value_or(0)) * 1e9 / span_ns;
  return count;
}

CountTotals::CountTotals(Replay& replay, std::vector<const EventType*> types)
    : replay_(replay), types_(std::move(types)), labels_(label_all(types_)), sums_(types_.size()) {
  for (size_t i = 0; i < types_.size(); ++i)
    replay.on(*types_[i], [this, i](const Event& event) { read(i, event); }, Edges::include);
  replay.on_gap([this](const Gap& gap) {
    if (!may_lose_notes(gap) || !replay_.selection().range.touches(gap.begin, gap.end)) return;
    notes_missing_until_ = std::max(notes_missing_until_.value_or(gap.end), gap.end);
  });
}

void CountTotals::read(size_t position, const Event& event) {
  const CountReading reading = CountReading::from(event.record);
  if (!replay_.selection().range.contains(event.time)) return;
  if (!replay_.selection().has_cpu(reading.cpu)) {
    lacks_cpus_ |= reading.cpu == Cpu::none;
    return;
  }
  sums_[position][reading.cpu].add(reading);
  // The last reading has the time of the trace's end, though it was taken a moment later.
  const Time begin = std::max(event.time - reading.span, replay_.info().start);
  if (!covered_) covered_ = {begin, event.time};
  covered_->end = std::max(covered_->end, event.time);
}

std::vector<EventCounts> CountTotals::counts() const {
  std::vector<EventCounts> all;
  for (size_t i = 0; i < types_.size(); ++i) {
    EventCounts counts{types_[i], std::string(*counted_event(*types_[i])), labels_[i]};
    for (const auto& [cpu, sum] : sums_[i]) {
      Count count = sum.count();
      count.is_partial |= notes_missing_until_ || lacks_last_reading(replay_, covered_);
      counts.total.add(count);
      if (cpu != Cpu::none) counts.by_cpu[cpu] = count;
    }
    all.push_back(std::move(counts));
  }
  return all;
}

void CountTotals::clear() {
  for (auto& sums : sums_) sums.clear();
  covered_.reset();
  if (notes_missing_until_ < replay_.observed_end()) notes_missing_until_.reset();
}

std::vector<Fact> CountTotals::facts() const {
  const auto if_covered = [&](auto value) { return covered_ ? Value{value} : Value{}; };
  const TimeRange covered = covered_.value_or(TimeRange{});
  // Rates are over this time, which leaves out the readings that are missing.
  double span_ns = 0;
  for (const auto& sums : sums_) {
    for (const auto& [cpu, sum] : sums) span_ns = std::max(span_ns, sum.span_ns);
  }
  const Duration span{std::llround(std::min(span_ns, static_cast<double>(to_ns(kEndOfTime))))};
  return {{"counted_start_ns", "Counted from", if_covered(covered.begin)},
          {"counted_end_ns", "", if_covered(covered.end)},
          {"counted_duration_ns", "Counted for", if_covered(span)}};
}

Warnings CountTotals::warnings() const {
  Warnings warnings;
  if (lacks_last_reading(replay_, covered_)) {
    warnings.push_back({WarningCode::left_out, "no reading covers the last " +
                                                   format_duration(replay_.status().end - covered_->end) +
                                                   " of the trace"});
  }
  if (lacks_cpus_)
    warnings.push_back(
        {WarningCode::left_out, "--cpu leaves out the events that were counted per task and not per CPU"});
  const auto interval = to_integer<int64_t>(replay_.info().settings.get(kCountIntervalSetting).value_or(""));
  if (covered_ || lacks_cpus_ || !interval) return warnings;
  warnings.push_back({WarningCode::empty_selection,
                      fmt::format("no reading ends in the selected time{}; events were read every {}, "
                                  "which --count-interval sets when recording",
                                  replay_.selection().cpus.empty() ? "" : " on these CPUs",
                                  format_duration(Duration{*interval}))});
  return warnings;
}

}  // namespace kreel::analyzer
