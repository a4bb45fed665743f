#include "analyzer/latency/long_blocks.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/latency/waker_cells.h"
#include "format/base/units.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;

// About where a person notices that a program stands still.
constexpr Duration kNoticeable = 200ms;

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool passes_through(const CallStack& stack, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(stack, [&](const NamedFrame& frame) {
    return frame.in_kernel && starts_with_any(frame.name, prefixes);
  });
}

// Waits that are long by design: a kernel thread polling its device, a parent lending its memory to a child,
// a grace period, the freezer, and writing back all that a program has asked for.
bool is_by_design(const CallStack& stack) {
  return passes_through(stack, {"kthread", "wait_for_vfork_done", "kernel_clone", "_do_fork", "do_fork",
                                "synchronize_rcu", "synchronize_srcu", "__synchronize_srcu", "__wait_rcu_gp",
                                "rcu_barrier", "__refrigerator", "ksys_sync", "sync_filesystem"});
}

// The innermost function that is not one of the ways to wait.
std::string place_of(const CallStack& stack) {
  const auto place = std::ranges::find_if(stack, [](const NamedFrame& frame) {
    return frame.in_kernel && frame.has_symbol &&
           !starts_with_any(
               frame.name,
               {"perf_trace_", "__traceiter_", "__schedule", "schedule", "io_schedule", "msleep",
                "usleep_range", "__mutex_lock", "mutex_lock", "rwsem_down", "down_read", "down_write",
                "wait_for_common", "__wait_for_common", "wait_for_completion", "__switch_to"});
  });
  return place == stack.end() ? "" : " in " + place->name;
}

}  // namespace

void LongBlocks::add(const TaskSpan& span, Replay& replay) {
  if (span.duration() < kNoticeable || span.ends != Bound::seen) return;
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
    if (is_by_design(stack)) continue;
    // A wait for a disk should rank below the slow disk itself.
    const double share = passes_through(stack, {"io_schedule", "submit_bio_wait", "blk_"}) ? 0.5 : 1;
    Finding finding{
        .kind = "blocked-task",
        .weight = share * std::chrono::duration<double>(share < 1 ? span.duration() : place.total).count(),
        .summary = fmt::format("{} ({}) was blocked (state D) for {}{}{}", span.task.comm.view(),
                               raw(span.task.tid), span.is_whole() ? "" : "at least ",
                               format_duration(span.duration()), place_of(stack)),
        .start = span.begin,
        .end = span.end,
        .tid = span.task.tid,
        .stack = std::move(stack),
        .command = {"task-state", "-D", "--than", fmt::format("{}ms", kNoticeable / 1ms)}};
    if (const std::string waker = describe(span.waker); !waker.empty())
      finding.evidence.push_back("woken by " + waker);
    if (place.count > 1) {
      finding.evidence.push_back(fmt::format("{} such waits there, {} in all", format_count(place.count),
                                             format_duration(place.total)));
    }
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::weight);
  return findings;
}

}  // namespace kreel
