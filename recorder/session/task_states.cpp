#include "recorder/session/task_states.h"

#include <array>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

using namespace std::chrono_literals;

TaskStates::TaskStates(std::vector<Pid> pids, Worker& worker, ProcessTable& processes, KernelSymbols& symbols,
                       TraceWriter& writer)
    : pids_(std::move(pids)), worker_(worker), processes_(processes), symbols_(symbols), writer_(writer) {}

// With many threads a look is costly, and they become rarer: at most 0.5% of a CPU, and mostly 0.25%.
void TaskStates::look_if_due(Time now, uint32_t segment) {
  const Duration pause =
      segment != segment_ ? std::max<Duration>(200ms, 200 * cost_) : std::max<Duration>(1s, 400 * cost_);
  if (is_looking() || (last_look_ && now - *last_look_ < pause)) return;
  segment_ = segment;
  look(now);
}

void TaskStates::look(Time now) {
  if (is_looking()) return;
  looking_since_ = now;
  const auto read = [everybody = !last_look_, before = std::exchange(blocked_, {})](ProcessView& view) {
    for (const Tid tid : list_threads(view.pid)) {
      const bool is_wanted = everybody || before.contains(tid);
      if (!is_wanted && read_thread(view.pid, tid).value_or(ThreadStatus{}).state != 'D') continue;
      if (auto thread = read_thread_in_full(view.pid, tid)) view.threads.push_back(std::move(*thread));
    }
  };
  const auto use = [this](const ProcessView& view) {
    looking_since_ = view.time;
    for (const ThreadStatus& thread : view.threads) write(thread);
  };
  start_sweep(worker_, {pids_, read, use, [this](Duration cost) {
                          // One dear look, such as the first, must not put off the next for minutes.
                          cost_ = std::min<Duration>(cost, 2 * cost_ + 2ms);
                          last_look_ = recorder::now();
                          looking_since_.reset();
                          addresses_.clear();
                        }});
}

Time TaskStates::earliest(Time now) const {
  return looking_since_ && now - *looking_since_ < 2s ? *looking_since_ : kEndOfTime;
}

void TaskStates::write(const ThreadStatus& thread) {
  if (thread.pid == writer_.info().recorder_pid) return;
  if (thread.state == 'D') blocked_.insert(thread.tid);
  Task task = processes_.task_at(kEndOfTime, thread.pid, thread.tid);
  // Newer kernels name a kernel thread without a record of it.
  if (!thread.comm.view().empty()) task.comm = thread.comm;
  if (task.birth > thread.time) return;
  const std::array<uint64_t, 2> values{static_cast<uint64_t>(thread.state), thread.switches};
  writer_.add_note(Note::task_state, thread.time, task, {.values = values.data()},
                   intern_stack(thread.stack));
}

// /proc gives names, and a trace holds addresses.
StackRef TaskStates::intern_stack(const std::vector<std::string>& frames) {
  std::vector<uint64_t> addresses;
  for (const std::string& frame : frames) {
    // A module that was loaded since the start is found only once something asks about its addresses.
    if (frame.ends_with(']')) symbols_.kernel_mapping(UINT64_MAX);
    const auto [entry, is_new] = addresses_.try_emplace(frame);
    if (is_new) entry->second = symbols_.address_of_frame(frame);
    if (entry->second) addresses.push_back(*entry->second);
  }
  return addresses.empty() ? StackRef::none : writer_.intern(CallChain{.kernel = addresses});
}

}  // namespace kreel::recorder
