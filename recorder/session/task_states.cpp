#include "recorder/session/task_states.h"

#include <array>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

using namespace std::chrono_literals;

TaskStates::TaskStates(std::vector<Pid> pids, Worker& worker, ProcessTable& processes, KernelSymbols& symbols,
                       TraceWriter& writer)
    : pids_(std::move(pids)), worker_(worker), processes_(processes), symbols_(symbols), writer_(writer) {}

// With many threads a scan is costly, so the pause grows with its cost: at most 0.5% of a CPU, usually 0.25%.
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
                          // One slow scan, such as the first, must not delay the next for minutes.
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
  // Newer kernels name a kernel thread without a COMM record, so prefer the name from /proc.
  if (!thread.comm.view().empty()) task.comm = thread.comm;
  if (task.birth > thread.time) return;
  const std::array<uint64_t, 2> values{static_cast<uint64_t>(thread.state), thread.switches};
  writer_.add_note(Note::task_state, thread.time, task, {.values = values.data()},
                   intern_stack(thread.stack));
}

// /proc gives frames as function names, but a trace stores addresses.
StackRef TaskStates::intern_stack(const std::vector<std::string>& frames) {
  std::vector<uint64_t> addresses;
  for (const std::string& frame : frames) {
    // Looking up an unknown address makes KernelSymbols check for a module that is still initialising.
    if (frame.ends_with(']')) symbols_.kernel_mapping(UINT64_MAX);
    const auto [entry, is_new] = addresses_.try_emplace(frame);
    if (is_new) entry->second = symbols_.address_of_frame(frame);
    if (entry->second) addresses.push_back(*entry->second);
  }
  return addresses.empty() ? StackRef::none : writer_.intern(CallChain{.kernel = addresses});
}

}  // namespace kreel::recorder
