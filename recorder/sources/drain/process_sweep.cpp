#include "recorder/sources/drain/process_sweep.h"

#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

constexpr Duration kBatchTime = std::chrono::milliseconds(5);

// The worker and the drain thread use this in turn, never at once, so it needs no lock.
struct Progress {
  ProcessSweep sweep;
  size_t next = 0;
  Duration cpu_time{};
};

void post_batch(Worker& worker, const std::shared_ptr<Progress>& progress) {
  worker.post([&worker, progress] {
    ProcessSweep& sweep = progress->sweep;
    const Duration began = thread_cpu_time();
    if (sweep.pids.empty()) sweep.pids = list_processes();
    std::vector<ProcessView> views;
    for (const Time end = now() + kBatchTime; progress->next < sweep.pids.size() && now() < end;) {
      sweep.read(views.emplace_back(ProcessView{sweep.pids[progress->next++], now()}));
    }
    progress->cpu_time += thread_cpu_time() - began;
    return [&worker, progress, views = std::move(views)] {
      for (const ProcessView& view : views) progress->sweep.use(view);
      if (progress->next < progress->sweep.pids.size()) return post_batch(worker, progress);
      progress->sweep.done(progress->cpu_time);
    };
  });
}

}  // namespace

void start_sweep(Worker& worker, ProcessSweep sweep) {
  post_batch(worker, std::make_shared<Progress>(Progress{std::move(sweep)}));
}

}  // namespace kreel::recorder
