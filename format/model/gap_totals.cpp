#include "format/model/gap_totals.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"

namespace kreel {

void GapTotals::add(const Gap& gap) {
  GapTotal& total =
      totals_.try_emplace(gap.reason, GapTotal{.first = gap.begin, .last = gap.begin}).first->second;
  ++total.gaps;
  total.lost += gap.lost;
  total.affected += gap.affected;
  total.duration += elapsed(std::max(total.last, gap.begin), gap.end);
  total.last = std::max(total.last, gap.end);
  total.thresholds = {std::max(total.thresholds.sleep, gap.thresholds.sleep),
                      std::max(total.thresholds.wait, gap.thresholds.wait)};
}

GapTotal GapTotals::of(GapReason reason) const {
  const auto found = totals_.find(reason);
  return found == totals_.end() ? GapTotal{} : found->second;
}

std::string what_is_missing(GapReason reason, const GapTotal& total) {
  const auto some = [](uint64_t count, const std::string& noun) {
    return count > 0 ? format_count(count, noun) : noun + "s";
  };
  const std::string events = some(total.lost, "event");
  const std::string lasting =
      total.duration > Duration::zero() ? " for " + format_duration(total.duration) : "";
  switch (reason) {
    case GapReason::lost:
      return events + " lost";
    case GapReason::side_band:
      if (total.affected == 0)
        return "new tasks and mappings not recorded" + lasting + " (names may be stale)";
      return format_count(total.affected, "record") + " of tasks and mappings lost (names may be stale)";
    case GapReason::throttled:
      return "sampling throttled by the kernel" + lasting;
    case GapReason::probe_missed:
      return events + " missed by probes";
    case GapReason::paused:
      return "recording paused" + lasting;
    case GapReason::offline:
      return "a CPU offline" + lasting;
    case GapReason::edge:
      return "only some CPUs observed" + lasting;
    case GapReason::damaged:
      return events + " unreadable";
    case GapReason::cut:
      return events + " cut out";
    case GapReason::no_room:
      return events + " lost for lack of room in the output";
    case GapReason::unnamed:
      return some(total.affected, "name") + " of tasks, mappings or functions left out by the recorder";
    case GapReason::detached:
      return "the kernel stopped reporting " + some(total.affected, "task") +
             " and any children at the exec of a setuid or otherwise protected program";
    case GapReason::long_waits:
      return fmt::format("only long waits recorded (from {}{}){}", format_duration(total.thresholds.wait),
                         total.thresholds.sleep == total.thresholds.wait
                             ? ""
                             : ", and in state S from " + format_duration(total.thresholds.sleep),
                         lasting);
    case GapReason::floor:
      return "waiting tasks only sampled" + lasting;
    case GapReason::thinned:
      return "events turned off to stay within --max-overhead" + lasting;
    case GapReason::standby:
      return "the events that only bursts record were off" + lasting;
    case GapReason::unrecorded:
      return "the recorder stopped or set to other events" + lasting;
  }
  return "events missing";
}

std::string_view remedy_for(GapReason reason) {
  if (reason == GapReason::lost) return "; record with larger ring buffers (-m) or a narrower filter";
  if (reason == GapReason::unnamed)
    return "; record with a larger --max-memory, and keep perf maps under 256 MiB";
  if (reason == GapReason::detached)
    return "; record the whole machine (-a) or a cgroup (-G) to follow such tasks";
  if (is_lower_level(reason)) return "; for every context switch, record with '--max-overhead none'";
  if (reason == GapReason::standby) return "; for all disk requests, record with '--preset default,block'";
  return "";
}

}  // namespace kreel
