#include "analyzer/models/system_counters/counter_reader.h"

#include "analyzer/models/system_counters/note_loss.h"
#include "format/base/strings.h"
#include "format/model/cgroup.h"
#include "format/model/counter_notes.h"

namespace kreel::analyzer {
namespace {

// Network devices come and go, so a long trace names more counters than it has at any one time.
constexpr size_t kMostCounters = size_t{1} << 16;
constexpr size_t kMostGroups = 256;
// Cgroups have limits of their own, so that they cannot crowd out the rest.
constexpr size_t kMostCgroups = 16384;

std::string_view cgroup_of(std::string_view group) {
  return group.starts_with(kCgroupCounterPrefix) ? group.substr(kCgroupCounterPrefix.size()) : "";
}

CounterInfo describe_counter(size_t index, std::string_view group, std::string_view name) {
  CounterInfo info{index, std::string(group), std::string(group) + "." + std::string(name)};
  if (name.ends_with("_ns")) info.unit = CounterUnit::nanoseconds;
  if (name.ends_with("bytes") || name.ends_with("bytes_total")) info.unit = CounterUnit::bytes;
  info.is_cumulative = name.ends_with("_ns") || name.ends_with("_total");
  return info;
}

}  // namespace

std::string_view to_string(CounterUnit unit) {
  return unit == CounterUnit::bytes ? "bytes" : unit == CounterUnit::nanoseconds ? "ns" : "count";
}

std::string_view CounterInfo::cgroup() const { return cgroup_of(group); }

std::optional<double> CounterReading::rate() const {
  if (!previous || point.time <= previous->time) return std::nullopt;
  return static_cast<double>(point.value - previous->value) /
         std::chrono::duration<double>(point.time - previous->time).count();
}

CounterReader::CounterReader(Replay& replay) {
  replay.on(Note::counter, [this](const Event& event) { read(event); });
  blind_.watch_if(replay, may_lose_notes);
  replay.on_gap([this](const Gap& gap) {
    if (gap.is_between_files()) forget_values();
  });
}

void CounterReader::forget_values() {
  for (auto& [name, group] : groups_) {
    for (State* state : group.live) {
      state->value.reset();
      state->previous.reset();
    }
  }
}

void CounterReader::read(const Event& event) {
  const std::string_view group_name = event.record.text(event.type->fields[0]);
  const std::string_view name = event.record.text(event.type->fields[1]);
  const int64_t value = event.record.signed_integer(event.type->fields[2]);
  auto found = groups_.find(group_name);
  if (found == groups_.end()) {
    const std::string_view cgroup = cgroup_of(group_name);
    if (cgroup.empty()
            ? groups_.size() - cgroups_ == kMostGroups || group_name.size() > counter_notes::kLongestName
            : cgroups_ == kMostCgroups || cgroup.size() > Cgroup::kLongestText) {
      has_overflowed_ = true;
      return;
    }
    cgroups_ += cgroup.empty() ? 0U : 1U;
    found = groups_.try_emplace(std::string(group_name)).first;
  }
  Group& group = found->second;
  if (name == counter_notes::kSampleEnd) return end_sample(group, event.time, static_cast<uint64_t>(value));

  State* state = find(group, group_name, name);
  // Counters that are gone stay listed until the sample ends, so allow twice the recorder's limit.
  if (state == nullptr || (!state->is_listed && group.live.size() > 2 * (counter_notes::kPerGroup + 1))) {
    has_overflowed_ = true;
    return;
  }
  if (!std::exchange(state->is_listed, true)) group.live.push_back(state);
  state->stated = event.time;
  state->value = value >= 0 ? std::optional(value) : std::nullopt;
  if (!state->value) state->previous.reset();
}

CounterReader::State* CounterReader::find(Group& group, std::string_view group_name, std::string_view name) {
  if (const auto found = group.counters.find(name); found != group.counters.end()) return &found->second;
  const bool is_of_cgroup = !cgroup_of(group_name).empty();
  if ((is_of_cgroup ? cgroup_counters_ : count_ - cgroup_counters_) == kMostCounters ||
      name.size() > counter_notes::kLongestName)
    return nullptr;
  cgroup_counters_ += is_of_cgroup ? 1 : 0;
  return &group.counters.emplace(name, State{describe_counter(count_++, group_name, name)}).first->second;
}

void CounterReader::end_sample(Group& group, Time time, uint64_t number) {
  const bool missed_none = group.last_sample == number - 1 && !blind_.hides(time);
  group.last_sample = number;
  for (State* state : group.live) {
    if (!missed_none && state->stated != time) state->value.reset();
    state->is_listed = state->value.has_value();
    if (!state->value) continue;
    const CounterPoint point{time, *state->value};
    auto previous = std::exchange(state->previous, point);
    if (previous && state->info.is_cumulative && point.value < previous->value) previous.reset();
    for (const Handler& handler : handlers_) handler({state->info, point, previous});
  }
  std::erase_if(group.live, [](const State* state) { return !state->is_listed; });
}

std::optional<Duration> counter_interval(const TraceInfo& info) {
  const auto ns = to_integer<int64_t>(info.settings.get(counter_notes::kIntervalSetting).value_or(""));
  return ns && *ns > 0 ? std::optional(Duration{*ns}) : std::nullopt;
}

}  // namespace kreel::analyzer
