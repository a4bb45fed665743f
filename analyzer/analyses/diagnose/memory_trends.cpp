#include "analyzer/analyses/diagnose/memory_trends.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "analyzer/results/time_ranges.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr std::string_view kOomKills = "memory.oom_kills_total";

std::string summary_of(const Growth& growth) {
  const std::string amount = format_amount(growth, static_cast<double>(growth.rise.amount())),
                    time = format_duration(length_of(growth.rise.time));
  std::string subject = describe(growth);
  if (!growth.function.empty() && !growth.is_of_process())
    return fmt::format("{} leaks memory: {} grew steadily, by {} in {}", growth.function, subject, amount,
                       time);
  subject[0] = static_cast<char>(std::toupper(subject[0]));
  return fmt::format("{} grew steadily, by {} in {}{}", subject, amount, time,
                     growth.function.empty() ? "" : ", in " + growth.function);
}

std::vector<std::string> how_to_record(const Growth& growth) {
  if (growth.holder == Holder::heap)
    return {"--preset", "malloc", "-p", std::to_string(raw(growth.pid)), "-d", "60s"};
  if (growth.holder > Holder::percpu || !growth.function.empty()) return {};
  if (growth.holder == Holder::slab_cache)
    return {"--preset", "kmemleak", "--cache", growth.name, "-a", "-d", "60s"};
  std::vector<std::string> words{"--preset", "kmemleak", "--sample", "1/64", "-a", "-d", "60s"};
  if (growth.holder == Holder::pages) words.emplace_back("--pages");
  return words;
}

std::string advice_for(const Growth& growth) {
  if (growth.holder == Holder::descriptors)
    return fmt::format("See what it does not close, with 'ls -l /proc/{}/fd'.", raw(growth.pid));
  if (growth.holder == Holder::heap)
    return "If that is no cache with a limit, find the leak, and restart the process before memory runs out.";
  return growth.function.empty()
             ? ""
             : "Find the path on which the memory from " + growth.function + " is not freed.";
}

Fault fault_of(const Growth& growth) {
  constexpr double kMebibyte = 1 << 20, kBytesOfHandle = 4096;
  const bool is_leak = !growth.function.empty() && !growth.is_of_process();
  const double in_an_hour = 3600 * growth.rise.per_second();
  Finding finding{
      .kind = is_leak                               ? FindingKind::leak
              : growth.holder == Holder::slab_cache ? FindingKind::growing_cache
                                                    : FindingKind::growing_memory,
      .severity = growth.severity,
      // As for a leak, 1 MiB weighs as much as 1 s of delay, and the growth is projected for another hour.
      .weight = (static_cast<double>(growth.rise.amount()) + in_an_hour) *
                (growth.is_in_bytes() ? 1 : kBytesOfHandle) / kMebibyte,
      .summary = summary_of(growth),
      .start = growth.rise.time.begin,
      .end = growth.rise.time.end,
      .tid = Tid{raw(growth.pid)},
      .evidence = {fmt::format("it went from {} to {}; at that rate it gains {} an hour",
                               format_amount(growth, static_cast<double>(growth.rise.from)),
                               format_amount(growth, static_cast<double>(growth.rise.to)),
                               format_amount(growth, in_an_hour))},
      .stack = growth.stack,
      .command = {"memory"},
      .advice = advice_for(growth),
      .resource = growth.counter,
      .origin = is_leak               ? growth.function
                : growth.name.empty() ? growth.counter
                                      : growth.name};
  if (growth.time_left && !growth.is_usual) {
    finding.evidence.push_back(
        fmt::format("{} in about {}",
                    growth.is_in_bytes() ? "the machine's memory would run out" : "it would reach its limit",
                    format_duration(*growth.time_left)));
  }
  finding.evidence.insert(finding.evidence.end(), growth.evidence.begin(), growth.evidence.end());
  if (!is_leak && growth.is_in_bytes())
    finding.evidence.emplace_back(growth.is_usual
                                      ? "this also grows with ordinary use"
                                      : "counters cannot tell a leak from a cache that is still filling");
  return {.cause = std::move(finding), .record = how_to_record(growth)};
}

std::optional<Fault> oom_kills(const CounterSeries& series) {
  if (series.counter.name != kOomKills || series.increase == 0) return std::nullopt;
  TimeRange when{series.first.time, series.last.time};
  for (const CounterPoint& point : series.points) {
    if (point.value == series.first.value && point.value != series.last.value) when.begin = point.time;
    if (point.value == series.last.value && point.time > when.begin)
      when.end = std::min(when.end, point.time);
  }
  return Fault{
      {.kind = FindingKind::out_of_memory,
       .severity = Severity::critical,
       .weight = static_cast<double>(series.increase),
       .summary = "The kernel killed " + format_count(series.increase, "task") + " for lack of memory",
       .start = when.begin,
       .end = when.end,
       .evidence = {"oom_kill rose in /proc/vmstat; this includes kills at a cgroup's memory limit"},
       .command = {"counters", "--name", "memory"}}};
}

}  // namespace

std::vector<Fault> MemoryTrends::faults() const {
  std::vector<Fault> faults;
  for (const Growth& growth : finder_.find()) faults.push_back(fault_of(growth));
  for (const CounterSeries* series : finder_.series()) {
    if (auto fault = oom_kills(*series)) faults.push_back(std::move(*fault));
  }
  return faults;
}

std::vector<std::string> MemoryTrends::limits() const {
  uint64_t samples = 0;
  for (const CounterSeries* series : finder_.series()) {
    if (series->counter.group == "slab") samples = std::max(samples, series->samples);
  }
  if (samples > SteadyRise::kFewestSteps) return {};
  return {fmt::format("{} of the slab caches cannot show steady growth, which takes {}; {}",
                      format_count(samples, "sample"), SteadyRise::kFewestSteps + 1,
                      samples == 0 ? "record as root" : "record for longer")};
}

}  // namespace kreel::analyzer
