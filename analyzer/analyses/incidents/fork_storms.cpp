#include "analyzer/analyses/incidents/fork_storms.h"

#include <fmt/core.h>

#include "analyzer/analyses/common/grouping.h"
#include "format/base/units.h"

namespace kreel::analyzer {

using namespace std::chrono_literals;

ForkStorms::ForkStorms(Replay& replay) {
  constexpr uint64_t kFew = 20;
  constexpr size_t kMostSeconds = 1 << 18;
  replay.on(Note::task_start, [this](const Event& event) {
    const Time time = std::chrono::floor<std::chrono::seconds>(event.time);
    if (!seconds_.empty() && seconds_.rbegin()->first < time) {
      const Second& last = seconds_.rbegin()->second;
      if (last.processes + last.threads < kFew) seconds_.erase(std::prev(seconds_.end()));
      if (seconds_.size() >= kMostSeconds) seconds_.erase(seconds_.begin());
    }
    Second& second = seconds_[time];
    ++(raw(event.task->pid) == raw(event.task->tid) ? second.processes : second.threads);
    const Pid parent{static_cast<int32_t>(event.record.values[0])};
    if (second.lead == 0) std::tie(second.parent, second.child) = std::pair(parent, *event.task);
    second.child.comm == event.task->comm ? ++second.lead : --second.lead;
  });
}

void ForkStorms::find(const Scene& scene, std::vector<Finding>& findings) const {
  const double cpus = static_cast<double>(scene.replay().info().cpus.size());
  const double storm = 3000 * std::max(1.0, cpus / 4) / std::max(1.0, scene.slowness() / 2);
  // In a storm, the recorder may turn off the records of new tasks. The counter still gives their number.
  const auto starts_in = [&](Time second) {
    const auto entry = seconds_.find(second);
    const double seen =
        entry != seconds_.end() ? static_cast<double>(entry->second.processes + entry->second.threads) : 0;
    return scene.window.touches(second, second + 1s)
               ? std::max(seen, scene.counters().increase("cpu.forks_total", {second, second + 1s}))
               : 0;
  };
  constexpr Duration kLongestStorm = 24h;
  for (auto entry = seconds_.begin(); entry != seconds_.end();) {
    const Second& sum = entry->second;
    const Time begin = starts_in(entry->first) >= storm || seconds_.contains(entry->first + 1s)
                           ? entry->first
                           : entry->first + 1s;
    TimeRange range{begin, begin};
    double starts = 0;
    for (; length_of(range) < kLongestStorm && starts_in(range.end) >= storm; range.end += 1s)
      starts += starts_in(range.end);
    entry = seconds_.lower_bound(std::max(range.end, entry->first + 1s));
    if (length_of(range) < 2 * scene.least_harm() || !scene.replay().selection().has_task(sum.child))
      continue;
    Finding finding =
        finding_for(scene, intersection(range, scene.window), FindingKind::fork_storm,
                    fmt::format("{} ({}) caused a storm of new {}: {} a second for {}", sum.child.comm.view(),
                                raw(sum.parent), sum.threads > sum.processes ? "threads" : "processes",
                                format_count(static_cast<uint64_t>(std::min(starts, 1e18)) /
                                             static_cast<uint64_t>(length_of(range) / 1s)),
                                format_duration(length_of(range))),
                    "Make it reuse its workers, or limit it with pids.max and cpu.max.", "cpu.forks_total");
    finding.tid = Tid{raw(sum.parent)};
    finding.origin = sum.child.comm.view();
    add_cgroup_evidence(finding, sum.child);
    findings.push_back(std::move(finding));
  }
}

}  // namespace kreel::analyzer
