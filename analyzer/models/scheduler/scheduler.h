// The recorded machine's scheduler, as far as the trace proves it: what runs on each CPU, and each task's
// time cut into spans of one state. It holds the live tasks and nothing else.
//
//   Scheduler& scheduler = replay.model<Scheduler>();
//   scheduler.on_span({TaskState::blocked}, [&](const TaskSpan& span) { ... });
//   replay.run();
//   scheduler.visit_open_spans([&](const TaskSpan& span) { ... });
//
// A gap cuts every span that it could hide the end of. A sleep outlasts one only if task_state notes show
// that the task did not run. Those notes are all that it needs: without sched_switch, a span runs from one
// note to the last that agrees with it. Without wakeups, a sleep includes the wait for a CPU that follows.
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
  // Asks that spans and wakers have their stacks. That can take half of a replay's time, and most of its
  // memory.
  void keep_stacks();

  // Called as each span in one of these states ends, whatever the selection. One task's spans come in order.
  // A span that a gap cut may come long after its end.
  void on_span(std::initializer_list<TaskState> states, const SpanHandler& handler);
  // The same for each CPU's spans of running, in order, and with those of its idle task (Tid::idle).
  void on_cpu_span(SpanHandler handler);

  // The spans that have not been handed out, as of Replay::observed_end(), by serial. Their end is
  // Bound::edge if they are still going on. No idle task's is among them.
  void visit_open_spans(const SpanHandler& visit) const;
  // The same for the CPUs that are idle at that time.
  void visit_open_idle_spans(const SpanHandler& visit) const;

  // The span that is going on, without an end; null if that is not known. Valid until the next event.
  const TaskSpan* running_on(Cpu cpu) const;
  // `tid` is as tracepoints give it.
  const TaskSpan* span_of(Tid tid) const;

  // Spans that were dropped because an event contradicted them, where no gap was recorded.
  struct Contradictions {
    uint64_t spans = 0;
    Duration time{};  // from the beginning of each to that event
  };
  Contradictions contradictions() const;

 private:
  class Model;
  std::unique_ptr<Model> model_;
};

}  // namespace kreel::analyzer
