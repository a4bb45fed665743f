// Rebuilds from a trace what ran on each CPU, and splits each task's time into spans of one state. It keeps
// only the tasks that are alive, and no history.
//
//   Scheduler& scheduler = replay.model<Scheduler>();
//   scheduler.on_span({TaskState::blocked}, [&](const TaskSpan& span) { ... });
//   replay.run();
//   scheduler.visit_open_spans([&](const TaskSpan& span) { ... });
//
// A gap cuts every span that could have ended in it. A sleep continues across a gap only if task_state notes
// show that the task did not run. Without sched_switch, the model works from those notes alone: a span runs
// from one note to the last that agrees with it. Without wakeups, a sleep includes the wait for a CPU.
//
// While the recorder was at a lower level of detail, the only spans are the long waits that it picked.
#pragma once

#include <functional>
#include <memory>

#include "analyzer/models/scheduler/sched_events.h"
#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class Scheduler {
 public:
  using SpanHandler = std::function<void(const TaskSpan&)>;

  // For Replay::model. Handlers that subscribe to the replay later see the state after each event.
  explicit Scheduler(Replay& replay);
  ~Scheduler();

  const SchedEvents& events() const;
  // Gives spans and wakers their stacks. That can take half of a replay's time, and most of its memory.
  void keep_stacks();

  // Called as each span in one of these states ends, whatever the selection. One task's spans come in order.
  // A span that was cut by a gap may be reported long after its end.
  void on_span(std::initializer_list<TaskState> states, const SpanHandler& handler);
  // The same for each CPU's running spans, in order, including those of its idle task (Tid::idle).
  void on_cpu_span(SpanHandler handler);

  // Called for each CPU sample of a task at a lower level of detail, with a span as long as the sampling
  // period. Such spans prove nothing, but their sum estimates the task's running time.
  void on_sampled_run(SpanHandler handler);

  // Visits the spans not yet reported by Replay::observed_end(), in order of serial, without the idle tasks.
  // A span that is still going on ends with Bound::edge.
  void visit_open_spans(const SpanHandler& visit) const;
  // The same for the CPUs that are idle at that time.
  void visit_open_idle_spans(const SpanHandler& visit) const;

  // The current span, without an end; null if it is not known. Valid until the next event.
  const TaskSpan* running_on(Cpu cpu) const;
  // The last time so far at which a switch or a sample showed the CPU idle.
  Time last_seen_idle(Cpu cpu) const;

  // Spans that were dropped because an event contradicted them, where no gap was recorded.
  struct Contradictions {
    uint64_t spans = 0;
    Duration time{};  // summed from the start of each span to that event
  };
  Contradictions contradictions() const;

 private:
  class Model;
  std::unique_ptr<Model> model_;
};

}  // namespace kreel::analyzer
