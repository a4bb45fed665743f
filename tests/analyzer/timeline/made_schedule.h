// A random schedule written as a trace, with the spans that it was made from.
#pragma once

#include <map>

#include "analyzer/timeline/track.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

// Declares sched_switch and sched_waking, and adds them.
struct ScheduleBuilder {
  ScheduleBuilder();

  ScheduleBuilder& at(Duration since_start, uint32_t cpu = 0);
  // Tasks are named "t" and their tid; 0 is idle.
  void wake(int waker, int woken, const std::vector<std::string>& functions = {});
  void switch_to(int from, TaskState leaves_as, int to, const std::vector<std::string>& functions = {});

  TraceBuilder trace;
};

struct MadeSchedule {
  struct Span {
    Time begin{}, end{};
    TaskState state{};
    bool operator==(const Span&) const = default;
  };

  // On two CPUs, in many chunks. Some threads run all the time, and some sleep through most of it.
  explicit MadeSchedule(int steps);

  ScheduleBuilder builder;
  std::map<int, std::vector<Span>> spans;  // by tid; those with both ends in the trace
  std::vector<Time> event_times;
};

}  // namespace kreel::test
