#include "analyzer/analyses/latency/long_blocks.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/analyses/latency/waker_cells.h"
#include "analyzer/models/kernel/kernel_frames.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Roughly the shortest stall of a program that a person notices.
constexpr Duration kNoticeable = 200ms;

std::string place_of(const CallStack& stack) {
  const NamedFrame* place = find_culprit(stack);
  return place != nullptr ? " in " + place->name : "";
}

}  // namespace

void LongBlocks::add(const TaskSpan& span, Replay& replay) {
  if (span.duration() < kNoticeable || (span.ends != Bound::seen && !span.is_picked)) return;
  if (span.task.pid != Pid::unknown && span.task.pid == replay.info().recorder_pid) return;
  Place& place = places_[replay.stacks().kernel_part(span.stack)];
  if (span.duration() > place.longest.duration()) place.longest = span;
  ++place.count;
  place.total += span.duration();
}

std::vector<Finding> LongBlocks::findings(Replay& replay) const {
  std::vector<Finding> findings;
  for (const auto& [kernel_stack, place] : places_) {
    const TaskSpan& span = place.longest;
    CallStack stack = replay.name(span.stack);
    if (passes_through(stack, FunctionRole::waits_by_design)) continue;
    // A wait for a disk should rank below the slow disk itself.
    const double share = passes_through(stack, FunctionRole::waits_for_disk) ? 0.5 : 1;
    Finding finding{
        .kind = FindingKind::blocked_task,
        .weight = share * std::chrono::duration<double>(share < 1 ? span.duration() : place.total).count(),
        .summary = fmt::format("{} was blocked (state D) for {}{}{}", name_and_tid(span.task),
                               span.is_whole() ? "" : "at least ", format_duration(span.duration()),
                               place_of(stack)),
        .start = span.begin,
        .end = span.end,
        .tid = span.task.tid,
        .stack = std::move(stack),
        .command = {"task-state", "-D", "--than", fmt::format("{}ms", kNoticeable / 1ms)}};
    if (const std::string waker = describe(span.waker); !waker.empty())
      finding.evidence.push_back("woken by " + waker);
    if (place.count > 1) {
      finding.evidence.push_back(fmt::format("{} such waits with this stack, {} in total",
                                             format_count(place.count), format_duration(place.total)));
    }
    add_cgroup_evidence(finding, span.task);
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::weight);
  return findings;
}

}  // namespace kreel::analyzer
