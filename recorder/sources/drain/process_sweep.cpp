#include "recorder/sources/drain/process_sweep.h"

#include <algorithm>

#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

constexpr Duration kBatchTime = std::chrono::milliseconds(5);

constexpr size_t kThreadsInView = 128;

// The worker and the drain thread use this in turn, never at once, so it needs no lock.
struct SweepProgress {
  ProcessSweep sweep;
  std::optional<ProcessViews> views;
  Duration cpu_time{};
};

void post_batch(Worker& worker, const std::shared_ptr<SweepProgress>& progress) {
  worker.post([&worker, progress] {
    ProcessSweep& sweep = progress->sweep;
    const Duration began = thread_cpu_time();
    if (!progress->views) progress->views.emplace(sweep.pids);
    std::vector<ProcessView> views;
    for (const Time end = now() + kBatchTime; !progress->views->is_done() && now() < end;)
      sweep.read(views.emplace_back(progress->views->next()));
    progress->cpu_time += thread_cpu_time() - began;
    return [&worker, progress, views = std::move(views)] {
      const ProcessSweep& sweep = progress->sweep;
      for (const ProcessView& view : views) sweep.use(view);
      if (progress->views->is_done()) return sweep.done(progress->cpu_time);
      const auto resume = [&worker, progress] { post_batch(worker, progress); };
      sweep.pace ? sweep.pace(progress->cpu_time, resume) : resume();
    };
  });
}

}  // namespace

ProcessView ProcessViews::next() {
  const bool is_first = unread_.empty();
  if (is_first) {
    unread_ = list_threads(pids_[next_++]);
    std::ranges::reverse(unread_);
  }
  const auto count = static_cast<ptrdiff_t>(std::min(unread_.size(), kThreadsInView));
  ProcessView view{pids_[next_ - 1], now(), {unread_.rbegin(), unread_.rbegin() + count}, is_first};
  unread_.erase(unread_.end() - count, unread_.end());
  view.is_last = unread_.empty();
  return view;
}

void start_sweep(Worker& worker, ProcessSweep sweep) {
  post_batch(worker, std::make_shared<SweepProgress>(SweepProgress{std::move(sweep)}));
}

}  // namespace kreel::recorder
