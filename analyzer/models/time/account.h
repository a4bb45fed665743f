// What the trace says of one thread's time, before any stack has been named.
#pragma once

#include <array>

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/results/time_ranges.h"
#include "format/model/thread_notes.h"

namespace kreel::analyzer {

struct Account;

enum class Basis : uint8_t {
  span,    // the trace proves the state for all of the time
  period,  // the recorder's note of a period gives the amount, but not when within the period
  sample,  // CPU samples. They overlap the other two, and say what the thread ran.
};

// Some time in one state and one place. It is spread over `range`, and taken to be spread evenly.
struct Booking {
  TimeRange range;
  double time = 0;  // in nanoseconds
  Basis basis = Basis::span;
  TaskState state = TaskState::unknown;
  Cpu cpu = Cpu::none;  // if running or runnable
  StackId stack = StackId::none;
  StackId waker_stack = StackId::none;
  const Account* waker = nullptr;  // the task that was on the waking CPU
  WakeSource source = WakeSource::unknown;
  float count = 1;    // how many separate runs or waits
  float samples = 0;  // how many samples chose this place among others; 0 if there was no choice

  auto key() const { return std::tuple(basis, state, stack, waker_stack, waker, source, cpu); }
  double density() const { return time / nanoseconds_in(range); }
};

// The recorder saw the thread wait for a lock, once or repeatedly without running in between.
struct LockWait {
  TimeRange seen;  // from the first look to the last
  uint64_t runs = 0;
  thread_notes::Lock lock{};
  bool is_shared = false;
  StackId stack = StackId::none;
  const Account* holder = nullptr;
  TaskState holder_state = TaskState::unknown;  // runnable includes running
  StackId holder_stack = StackId::none;
};

struct Account {
  Task task;               // as last seen
  size_t number = 0;       // in order of appearance
  Time since{};            // in a recording of several files, the start of its file
  Time exit = kEndOfTime;  // or the end of its file
  int priority = thread_notes::kUsualPriority;
  bool in_scope = true;
  bool is_pool = false;  // it stands for many short tasks of one name, in a trace that has too many
  std::vector<Booking> bookings;
  // A hash of the key and cell of each of the latest bookings, by its position modulo the size. Comparing
  // with these spares the AccountBook most of its cache misses.
  std::array<uint16_t, 16> latest_keys{};
  std::optional<Booking> open;  // the span that has not ended
  std::vector<LockWait> lock_waits;
};

}  // namespace kreel::analyzer
