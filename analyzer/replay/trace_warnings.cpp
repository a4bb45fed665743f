#include "analyzer/replay/trace_warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"

namespace kreel {
namespace {

std::string what_happened(GapReason reason, uint64_t lost) {
  const std::string events = lost > 0 ? format_count(lost, "event") : "events";
  switch (reason) {
    case GapReason::lost:
      return events + " lost";
    case GapReason::side_band:
      return "records of tasks and mappings lost, so names may be stale,";
    case GapReason::throttled:
      return "sampling throttled by the kernel";
    case GapReason::probe_missed:
      return events + " missed by probes";
    case GapReason::paused:
      return "recording paused";
    case GapReason::offline:
      return "a CPU offline";
    case GapReason::edge:
      return "only some CPUs observed";
    case GapReason::damaged:
      return events + " unreadable";
    case GapReason::cut:
      return events + " cut out";
  }
  return "events missing";
}

std::string between(Time first, Time last, Time origin) {
  return fmt::format("between {} s and {} s", format_seconds(first - origin), format_seconds(last - origin));
}

}  // namespace

void GapTotals::add(const Gap& gap) {
  GapTotal& total =
      totals_.try_emplace(gap.reason, GapTotal{.first = gap.begin, .last = gap.begin}).first->second;
  ++total.gaps;
  total.lost += gap.lost;
  total.duration += elapsed(std::max(total.last, gap.begin), gap.end);
  total.last = std::max(total.last, gap.end);
}

uint64_t GapTotals::lost() const {
  const auto found = totals_.find(GapReason::lost);
  return found == totals_.end() ? 0 : found->second.lost;
}

std::string describe(const Gap& gap, Time origin) {
  const std::string cpu = gap.cpu == Cpu::none ? "" : fmt::format(" on CPU {}", raw(gap.cpu));
  return what_happened(gap.reason, gap.lost) + cpu + " " + between(gap.begin, gap.end, origin);
}

std::vector<std::string> trace_warnings(const TraceStatus& status, const GapTotals& gaps) {
  std::vector<std::string> warnings;
  if (!status.complete && !status.end_unknown) {
    warnings.push_back(
        "the trace is unfinished (still being written, cut off, or its recorder was killed); it holds " +
        format_duration(status.end - status.begin));
  }
  if (status.damage_count > 0) {
    warnings.push_back("the file is damaged in " + format_count(status.damage_count, "place") +
                       "; 'kreel verify' says where");
  }
  for (const auto& [reason, total] : gaps.by_reason()) {
    if (reason == GapReason::edge) continue;
    warnings.push_back(
        what_happened(reason, total.lost) + " " + between(total.first, total.last, status.begin) +
        (reason == GapReason::lost ? "; record with larger rings (-m) or a narrower filter" : ""));
  }
  if (status.late > 0 && status.reads_as_stream) {
    warnings.push_back(format_count(status.late, "event") + " arrived late, and may be out of order");
  }
  return warnings;
}

}  // namespace kreel
