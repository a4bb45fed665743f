#include "recorder/sources/waits/task_states.h"

#include <array>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

using namespace std::chrono_literals;

TaskStates::TaskStates(Options options, Worker& worker, ProcessTable& processes, KernelSymbols& symbols,
                       TraceWriter& writer)
    : options_(std::move(options)),
      worker_(worker),
      processes_(processes),
      writer_(writer),
      stacks_(symbols, writer) {}

// A new segment halves the rest.
void TaskStates::look_if_due(Time now, uint32_t segment) {
  const Duration pause =
      segment != segment_ ? std::max<Duration>(200ms, rest_ / 2) : std::max<Duration>(1s, rest_);
  if (is_looking() || (has_looked_ && now - resting_since_ < (resume_ ? rest_ : pause))) return;
  if (resume_) {
    looking_since_ = now;
    return std::exchange(resume_, nullptr)();
  }
  segment_ = segment;
  start(now, has_looked_);
}

void TaskStates::start(Time now, bool is_paced) {
  if (is_looking()) return;
  looking_since_ = now;
  resume_ = nullptr;
  paid_ = {};
  const auto read = [everybody = !has_looked_, before = blocked_](ProcessView& view) {
    for (const Tid tid : view.tids) {
      const bool is_wanted = everybody || before.contains(tid);
      if (!is_wanted && read_thread(view.pid, tid).value_or(ThreadStatus{}).state != 'D') continue;
      if (auto thread = read_thread_in_full(view.pid, tid)) view.threads.push_back(std::move(*thread));
    }
  };
  const auto use = [this](const ProcessView& view) {
    looking_since_ = view.time;
    for (const ThreadStatus& thread : view.threads) write(thread);
  };
  // The first scan is part of the start-up, and later unpaced ones are asked for by the user.
  const auto done = [this, is_paced](Duration cpu_time) {
    rest(is_paced ? cpu_time : paid_);
    has_looked_ = true;
    blocked_ = std::exchange(newly_blocked_, {});
  };
  ProcessSweep sweep{options_.pids, read, use, done};
  if (is_paced && options_.share.is_of_budget()) sweep.pace = std::bind_front(&TaskStates::pace, this);
  start_sweep(worker_, std::move(sweep));
}

// A scan of many threads rests several times on the way, so that its cost is spread evenly.
void TaskStates::pace(Duration cpu_time, ProcessSweep::Resume resume) {
  if (cpu_time - paid_ < 8ms) return resume();
  rest(cpu_time);
  resume_ = std::move(resume);
}

void TaskStates::rest(Duration cpu_time) {
  const Duration owed = options_.share.time_to_earn(cpu_time - std::exchange(paid_, cpu_time));
  // The rest grows slowly, so that one costly scan does not hide a hung task for long.
  rest_ = std::min<Duration>(owed, 2 * rest_ + 800ms);
  resting_since_ = now();
  looking_since_.reset();
}

Time TaskStates::earliest(Time now) const {
  return looking_since_ && now - *looking_since_ < 2s ? *looking_since_ : kEndOfTime;
}

void TaskStates::write(const ThreadStatus& thread) {
  if (thread.pid == writer_.info().recorder_pid) return;
  if (thread.state == 'D') newly_blocked_[thread.tid] = thread.switches;
  Task task = processes_.task_at(kEndOfTime, thread.pid, thread.tid);
  // Newer kernels name a kernel thread without a COMM record, so prefer the name from /proc.
  if (!thread.comm.view().empty()) task.comm = thread.comm;
  if (task.birth > thread.time) return;
  const std::array<uint64_t, 2> values{static_cast<uint64_t>(thread.state), thread.switches};
  writer_.add_note(Note::task_state, thread.time, task, {.values = values.data()},
                   stacks_.intern(thread.stack));
  const auto before = blocked_.find(thread.tid);
  if (thread.state == 'D')
    options_.on_blocked(task, before != blocked_.end() && before->second == thread.switches);
}

}  // namespace kreel::recorder
