#include "analyzer/timeline/critical_path.h"

#include <map>

#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/results/time_ranges.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kMostPathSlices = 2'000'000, kDeepestPath = 256;

class PathFinder {
 public:
  PathFinder(const TraceReader& trace, const TrackTile& whole, TimeRange range, const Progress& progress)
      : threads_(*whole.threads) {
    Replay replay(trace, {});
    TileBuilder builder(
        replay, {.range = {range.begin, range.end + Duration{1}}, .most_thread_slices = kMostPathSlices},
        &whole);
    Scheduler& scheduler = replay.model<Scheduler>();
    const auto note_waker = [&](const TaskSpan& span) {
      const Waker& waker = span.waker;
      if (waker.source == WakeSource::task && !span.preempted && wakers_.size() < kMostPathSlices)
        wakers_[{span.task.tid, to_ns(is_asleep(span.state) ? span.end : span.begin)}] = waker.task.tid;
    };
    scheduler.on_span({TaskState::runnable, TaskState::sleeping, TaskState::blocked, TaskState::idle},
                      note_waker);
    replay.on_progress(progress);
    replay.run();
    scheduler.visit_open_spans([&](const TaskSpan& span) {
      if (span.state == TaskState::runnable) note_waker(span);
    });
    tile_ = builder.finish();
  }

  void follow(ThreadId thread, TimeRange range, size_t depth) {
    Time reached = range.begin;
    for (const Slice& slice : tile_.track(thread, ThreadLane::states).slices(range)) {
      const TimeRange part = intersection({slice.begin, slice.end}, range);
      if (part.end <= part.begin) continue;
      add({thread, {reached, part.begin}});
      reached = part.end;
      // A task that was woken after the range had no part in it, so its waker did not either.
      const ThreadId waker =
          slice.end <= range.end && depth < kDeepestPath ? waker_of(thread, slice) : ThreadId::none;
      if (waker != ThreadId::none) {
        follow(waker, part, depth + 1);
      } else {
        add({thread, part, slice.is_merged ? TaskState::unknown : slice.state, slice.kind()});
      }
    }
    add({thread, {reached, range.end}});
  }

  std::vector<PathStep> steps;

 private:
  ThreadId waker_of(ThreadId thread, const Slice& slice) const {
    if (slice.is_merged || !is_asleep(slice.state)) return ThreadId::none;
    const auto found = wakers_.find({threads_[thread].task.tid, to_ns(slice.end)});
    const ThreadId waker = found != wakers_.end() ? threads_.find(found->second, slice.end) : ThreadId::none;
    return waker != thread ? waker : ThreadId::none;
  }

  void add(const PathStep& step) {
    if (step.range.end <= step.range.begin) return;
    PathStep* last = steps.empty() ? nullptr : &steps.back();
    if (last != nullptr && last->thread == step.thread && last->state == step.state &&
        last->kind == step.kind) {
      last->range.end = step.range.end;
    } else {
      steps.push_back(step);
    }
  }

  const ThreadTable& threads_;
  TrackTile tile_;
  absl::flat_hash_map<std::pair<Tid, int64_t>, Tid>
      wakers_;  // by the woken task, and the time in nanoseconds
};

}  // namespace

CriticalPath find_critical_path(const TraceReader& trace, const TrackTile& whole, ThreadId waiter,
                                TimeRange range, const Progress& progress) {
  PathFinder finder(trace, whole, range, progress);
  finder.follow(waiter, range, 0);
  return {waiter, std::move(finder.steps)};
}

std::vector<std::pair<PathStep, Duration>> sum_steps(const CriticalPath& path) {
  std::map<std::tuple<ThreadId, TaskState, TimeKind>, std::pair<PathStep, Duration>> sums;
  for (const PathStep& step : path.steps) {
    auto& [longest, time] =
        sums.try_emplace({step.thread, step.state, step.kind}, step, Duration{}).first->second;
    if (length_of(step.range) > length_of(longest.range)) longest = step;
    time += length_of(step.range);
  }
  std::vector<std::pair<PathStep, Duration>> ranked;
  for (const auto& [key, sum] : sums) ranked.push_back(sum);
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<PathStep, Duration>::second);
  return ranked;
}

}  // namespace kreel::analyzer::timeline
