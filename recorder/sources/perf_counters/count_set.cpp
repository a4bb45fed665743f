#include "recorder/sources/perf_counters/count_set.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "recorder/machine/host.h"
#include "recorder/sources/events/refusal.h"

namespace kreel::recorder {
namespace {

// Counts by CPU need a descriptor for each event, thread and CPU. Above this limit, CPUs are not told apart.
constexpr size_t kMostThreadsTimesCpus = 1024;

std::vector<Cpu> cpus_of(const Target& target) {
  return target.scope.cpus.empty() ? present_cpus() : target.scope.cpus;
}

}  // namespace

CountSet::CountSet(std::vector<CountedEvent> events, const Target& target)
    : events_(std::move(events)),
      is_command_(target.is_command),
      cgroup_(target.cgroup ? fcntl(target.cgroup.get(), F_DUPFD_CLOEXEC, 0) : -1) {
  if (target.cgroup && !cgroup_) throw SystemError("cannot count in the cgroup");
  if (target.follows_threads()) {
    target.attach([&](std::span<const Target::Thread> threads) { open_threads(threads, target); });
  } else {
    open_cpus(target);
  }
}

bool CountSet::serves(size_t event, Cpu cpu) const {
  return events_[event].cpus.empty() || std::ranges::binary_search(events_[event].cpus, cpu);
}

// If an event is bound to a thread and a CPU, time on other CPUs looks like multiplexing. A hardware event's
// times must show real multiplexing, so it is bound to the thread only.
void CountSet::open_threads(std::span<const Target::Thread> threads, const Target& target) {
  tallies_.clear();
  const std::vector<Cpu> cpus = cpus_of(target), anywhere{Cpu::none};
  const bool tells_cpus = !target.scope.cpus.empty() || threads.size() * cpus.size() <= kMostThreadsTimesCpus;
  for (size_t event = 0; event < events_.size(); ++event) {
    for (const Cpu cpu : tells_cpus && !events_[event].is_hardware() ? cpus : anywhere)
      tallies_.push_back({event, cpu});
  }
  for (const Target::Thread thread : threads) {
    for (Tally& tally : tallies_) open(tally, thread);
  }
}

void CountSet::open_cpus(const Target& target) {
  for (const Cpu cpu : cpus_of(target)) {
    const uint64_t generation = generations_[cpu] = cpu_generation(cpu);
    for (size_t event = 0; event < events_.size(); ++event) {
      if (!serves(event, cpu)) continue;
      Tally tally{event, cpu};
      if (generation != 0) open(tally, std::nullopt);
      // A CPU that lacks the counter has no count, which is not a count of 0.
      if (generation == 0 || !tally.open.empty()) tallies_.push_back(std::move(tally));
    }
  }
}

// Opens nothing if the thread or the CPU has gone, or if this kind of core lacks the counter.
void CountSet::open(Tally& tally, std::optional<Target::Thread> thread) const {
  const CountedEvent& event = events_[tally.event];
  perf_event_attr attr = event.attr;
  attr.inherit = thread && thread->inherit;
  attr.enable_on_exec = is_command_;
  try {
    tally.open.emplace_back(attr, PerfPlace{tally.cpu, thread ? thread->tid : Tid::unknown, cgroup_.get()});
  } catch (const SystemError& error) {
    const int code = error.code();
    if (code == ESRCH || code == ENODEV || (code == ENOENT && event.is_hardware())) return;
    throw explain_refusal(event.name, attr, code);
  }
  try {
    if (!event.kernel_filter.empty()) tally.open.back().set_filter(event.kernel_filter);
  } catch (const SystemError&) {
    throw UsageError(
        fmt::format("this kernel does not accept the filter '{}' for {}", event.notes.filter, event.name));
  }
}

void CountSet::enable() {
  if (is_command_) return;
  for (Tally& tally : tallies_) {
    for (PerfEvent& event : tally.open) event.enable();
  }
}

CountReading CountSet::take(Tally& tally) const {
  PerfCount sum;
  for (const PerfEvent& event : tally.open) {
    const PerfCount one = event.count();
    sum = {sum.value + one.value, sum.enabled_ns + one.enabled_ns, sum.running_ns + one.running_ns};
  }
  const auto rise = [](uint64_t& reported, uint64_t now) {
    return now > reported ? now - std::exchange(reported, now) : 0;
  };
  CountReading reading{.cpu = tally.cpu,
                       .count = rise(tally.reported.value, sum.value),
                       .enabled_ns = rise(tally.reported.enabled_ns, sum.enabled_ns),
                       .running_ns = rise(tally.reported.running_ns, sum.running_ns)};
  if (!events_[tally.event].is_hardware()) reading.enabled_ns = reading.running_ns;
  return reading;
}

// The kernel stops a CPU's events permanently when it goes offline, so they are reopened when it returns.
std::vector<CountSet::Reading> CountSet::read() {
  std::set<Cpu> changed;
  for (auto& [cpu, generation] : generations_) {
    const uint64_t before = std::exchange(generation, cpu_generation(cpu, generation));
    if (before != generation) changed.insert(cpu);
  }
  std::vector<Reading> readings;
  for (Tally& tally : tallies_) {
    readings.push_back({tally.event, take(tally)});
    if (!changed.contains(tally.cpu)) continue;
    tally = {tally.event, tally.cpu};
    if (generations_[tally.cpu] == 0) continue;
    readings.back().counted.is_partial = true;
    open(tally, std::nullopt);
    for (PerfEvent& event : tally.open) event.enable();
    // The CPU is still coming online, so the next round tries again.
    if (tally.open.empty() && !events_[tally.event].is_hardware()) generations_[tally.cpu] = UINT64_MAX;
  }
  return readings;
}

}  // namespace kreel::recorder
