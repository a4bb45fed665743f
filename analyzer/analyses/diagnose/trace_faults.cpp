#include "analyzer/analyses/diagnose/trace_faults.h"

#include <fmt/core.h>

#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// These rank below any fault of the machine. Among themselves, damage is first and an unfinished trace last.
enum Weight : int8_t { kUnfinished = -3, kLoss, kDamage };

Finding loss(GapReason reason, const GapTotal& total) {
  return {.kind = FindingKind::lost_events,
          .weight = kLoss,
          .summary = fmt::format("The recorder lost {}, so a fault in that time may be missed",
                                 total.lost > 0 ? format_count(total.lost, "event") : "events"),
          .start = total.first,
          .end = total.last,
          .evidence = {fmt::format("{}, {} in all", format_count(total.gaps, "gap"),
                                   format_duration(total.duration)),
                       reason == GapReason::lost
                           ? "larger ring buffers (-m, --max-memory) or fewer events would avoid it"
                           : "the output had no room for them"},
          .command = {"info"}};
}

Finding damage(const Replay& replay) {
  const TraceStatus& status = replay.status();
  Finding finding{.kind = FindingKind::damage,
                  .weight = kDamage,
                  .summary = "The file is damaged in " + format_count(status.damage_count, "place"),
                  .start = status.begin,
                  .end = status.end,
                  .command = {"verify"}};
  const auto& gaps = replay.gaps().by_reason();
  if (const auto found = gaps.find(GapReason::damaged); found != gaps.end()) {
    finding.start = found->second.first;
    finding.end = found->second.last;
    finding.evidence = {format_duration(found->second.duration) +
                        " of it cannot be read; the rest was checked"};
  }
  return finding;
}

Finding unfinished(const TraceStatus& status) {
  return {.kind = FindingKind::unfinished,
          .weight = kUnfinished,
          .summary = "The trace is unfinished",
          .start = status.end,
          .end = status.end,
          .evidence = {"it is still being written or was cut off, or the recorder or the machine died"},
          .command = {"info"}};
}

}  // namespace

std::vector<Fault> trace_faults(const Replay& replay) {
  std::vector<Fault> faults;
  const TraceStatus& status = replay.status();
  for (const GapReason reason : {GapReason::lost, GapReason::no_room}) {
    if (const GapTotal total = replay.gaps().of(reason); total.gaps > 0)
      faults.push_back({loss(reason, total)});
  }
  if (status.damage_count > 0) faults.push_back({damage(replay)});
  if (!status.complete && !status.end_unknown) faults.push_back({unfinished(status)});
  std::erase_if(faults, [&](const Fault& fault) {
    return !replay.selection().range.touches(fault.cause.start, fault.cause.end);
  });
  for (Fault& fault : faults) fault.cause.severity = Severity::notice;
  return faults;
}

}  // namespace kreel::analyzer
