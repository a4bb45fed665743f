#include "recorder/sources/waits/wait_sampler.h"

#include <sched.h>

#include <algorithm>
#include <mutex>

#include "format/model/wait_events.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

constexpr std::array<double, 2> kNotesPerSecond{20, 50};
// A stall often hits many threads at once, so the buckets hold this many seconds of notes.
constexpr double kSecondsOfNotes = 10;

}  // namespace

// A read of /proc can hang, and the worker is then abandoned. So it shares nothing else with the sampler.
struct WaitSampler::Shared {
  void round() {
    credit = std::min(credit + allowance, 4 * allowance);
    std::unique_lock lock(mutex);
    for (const ThreadId thread : offers) finder.offer(thread);
    offers.clear();
    lock.unlock();
    std::vector<SampledWait> found = finder.round(now() + credit);
    // This includes the cost of waking this thread.
    const Duration used = thread_cpu_time() - std::exchange(cpu_time_before, thread_cpu_time());
    credit = std::max(credit - used, -20 * allowance);
    lock.lock();
    cpu_time += used;
    if (waits.size() < most_waiting) std::ranges::move(found, std::back_inserter(waits));
  }

  const size_t most_waiting;  // of `offers` and of `waits`
  const Duration allowance;   // for each round
  StallFinder finder{most_waiting};
  Duration credit{};
  Duration cpu_time_before{};

  std::mutex mutex;  // for the rest
  std::vector<ThreadId> offers;
  std::vector<SampledWait> waits;
  Duration cpu_time{};
};

WaitSampler::WaitSampler(size_t most_threads, double share, TypeId type, ProcessTable& processes,
                         KernelSymbols& symbols, TraceWriter& writer)
    : most_threads_(most_threads),
      share_(share),
      type_(type),
      processes_(processes),
      writer_(writer),
      stacks_(symbols, writer) {}

void WaitSampler::set_running(bool is_running) {
  if (is_running == worker_.has_value()) return;
  if (!is_running) {
    collect();
    worker_.reset();
    shared_.reset();
    return;
  }
  shared_.reset(
      new Shared{most_threads_, std::chrono::duration_cast<Duration>(StallFinder::kPeriod * share_)});
  processes_.visit_living([this](const Task& task) {
    if (shared_->offers.size() < most_threads_ * 3 / 4) offer(task, /*is_active=*/false);
  });
  // An ordinary thread could wait for a CPU behind the very task that starves the others. The lowest
  // real-time priority moves it to another CPU, and delays no real-time task. Without the privilege, it stays
  // as it is.
  worker_.emplace().start([] {
    const sched_param lowest{1};
    sched_setscheduler(0, SCHED_FIFO, &lowest);
  });
  worker_->repeat(now(), StallFinder::kPeriod, [shared = shared_] { shared->round(); });
}

void WaitSampler::offer(const Task& task, bool is_active) {
  if (!shared_ || task.pid == writer_.info().recorder_pid || raw(task.pid) <= 0) return;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->offers.size() < most_threads_) shared_->offers.push_back({task.pid, task.tid, is_active});
}

void WaitSampler::collect() {
  const std::scoped_lock lock(shared_->mutex);
  if (unwritten_.empty()) unwritten_.swap(shared_->waits);
  cpu_time_ += std::exchange(shared_->cpu_time, {});
}

void WaitSampler::write_waits(Time now) {
  if (shared_) collect();
  const double seconds = std::chrono::duration<double>(now - std::exchange(refilled_, now)).count();
  for (size_t kind = 0; kind < allowed_notes_.size(); ++kind) {
    allowed_notes_[kind] = std::min(allowed_notes_[kind] + seconds * kNotesPerSecond[kind],
                                    kSecondsOfNotes * kNotesPerSecond[kind]);
  }
  for (const SampledWait& wait : std::exchange(unwritten_, {})) {
    double& allowed = allowed_notes_[wait.state == 'S' ? 0 : 1];
    const Task task = processes_.task_at(kEndOfTime, wait.thread.pid, wait.thread.tid);
    if (allowed < 1 || task.birth > wait.end) continue;
    --allowed;
    // Finer digits would mean nothing, and would double the size of a note.
    const auto in_steps = [](Duration time) { return static_cast<uint64_t>(time.count()) >> 20 << 20; };
    const uint64_t ago = in_steps(elapsed(wait.end, now)) + (1 << 20);
    const uint64_t length = in_steps(elapsed(wait.begin, now - Duration(ago)));
    const std::array<uint64_t, 4> slots{static_cast<uint64_t>(wait.state), 0, length, ago};
    writer_.add({now, Cpu::none, type_, &task, stacks_.intern(wait.stack), {.values = slots.data()}});
  }
}

}  // namespace kreel::recorder
