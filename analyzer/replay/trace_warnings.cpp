#include "analyzer/replay/trace_warnings.h"

#include <fmt/core.h>

#include "analyzer/replay/omissions.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::string when(Time first, Time last, const TimeLabels& times) {
  const auto label = [&](Time time) {
    return times.clock != nullptr ? format_time_of_day(*times.clock, time)
                                  : format_seconds(time - times.origin) + " s";
  };
  return first == last ? "at " + label(first) : fmt::format("between {} and {}", label(first), label(last));
}

}  // namespace

std::string describe(const Gap& gap, const TimeLabels& times) {
  const std::string cpu = gap.cpu == Cpu::none ? "" : fmt::format(" on CPU {}", raw(gap.cpu));
  return what_is_missing(gap.reason,
                         {.lost = gap.lost, .affected = gap.affected, .thresholds = gap.thresholds}) +
         cpu + " " + when(gap.begin, gap.end, times);
}

std::string describe_range(const TraceStatus& status, const WallClock* clock) {
  if (clock == nullptr)
    return fmt::format("the trace holds 0s to {}s", format_seconds(status.end - status.begin));
  return fmt::format("the trace holds {} to {}", format_wall_time(*clock, status.begin),
                     format_wall_time(*clock, status.end));
}

Warning gap_warning(GapReason reason, const GapTotal& total, const TimeLabels& times) {
  return {is_omission(reason) ? WarningCode::less_detail : WarningCode::gap,
          fmt::format("{} {}{}", what_is_missing(reason, total), when(total.first, total.last, times),
                      remedy_for(reason))};
}

Warnings trace_warnings(const TraceStatus& status, const GapTotals& gaps, const WallClock* clock) {
  Warnings warnings;
  if (!status.complete && !status.end_unknown) {
    warnings.push_back(
        {WarningCode::unfinished,
         "the trace is unfinished (still being written, cut off, or its recorder was killed); it holds " +
             format_duration(status.end - status.begin)});
  }
  if (status.damage_count > 0) {
    warnings.push_back({WarningCode::damaged, "the file is damaged in " +
                                                  format_count(status.damage_count, "place") +
                                                  "; 'kreel verify' says where"});
  }
  for (const auto& [reason, total] : gaps.by_reason()) {
    if (!is_routine(reason)) warnings.push_back(gap_warning(reason, total, {status.begin, clock}));
  }
  if (status.late > 0 && status.reads_as_stream) {
    warnings.push_back({WarningCode::out_of_order,
                        format_count(status.late, "event") + " arrived late, and may be out of order"});
  }
  return warnings;
}

}  // namespace kreel::analyzer
