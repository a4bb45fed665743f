// What a trace states only once in a while, and a cut must therefore state again: which tasks are running,
// which are asleep and where, and the values of counters that have not changed.
#pragma once

#include <functional>
#include <map>

#include "analyzer/replay/replay.h"
#include "analyzer/replay/symbols/owned_stack.h"
#include "format/file/read/symbol_table.h"

namespace kreel::analyzer {

class CarriedNotes {
 public:
  using Sink = std::function<void(const Event&)>;

  // Reads what precedes `range` in a file, and the notes that follow it closely.
  CarriedNotes(const TraceReader& trace, TimeRange range);

  // Notes of the tasks that the trace proves asleep at the range's first instant, and at its last.
  void give_sleepers_at_start(const Sink& sink) const { give(at_start_, range_.begin, sink); }
  void give_sleepers_at_end(const Sink& sink) const { give(at_end_, range_.end - Duration{1}, sink); }
  bool has_runners() const { return !runners_.empty(); }
  // `type` is the cut's make_running_type().
  void give_runners(const EventType& type, const Sink& sink) const;
  // Call with each event in the range. Before the note that closes a group's first sample, gives the
  // counters that the sample left out.
  void complete_sample(const Event& event, const Sink& sink);

  // Those of the sleepers' stacks, which the range itself may not use.
  const SymbolTable& symbols() const { return symbols_; }

 private:
  struct Sleeper {
    Task task;
    char state = 0;
    uint64_t switches = 0;
    OwnedStack stack;
  };
  using Sleepers = std::map<Tid, Sleeper>;
  struct CounterGroup {
    std::map<std::string, uint64_t, std::less<>> values;
    std::map<std::string, uint64_t, std::less<>> open_sample;
    std::optional<uint64_t> last_sample;
  };

  void read_scheduler(const TraceReader& trace);
  void read_notes(const TraceReader& trace);
  void read_counter(const Event& event);
  Sleeper make_sleeper(Replay& replay, const Task& task, char state, uint64_t switches, StackId stack);
  void give(const Sleepers& sleepers, Time time, const Sink& sink) const;

  TimeRange range_;
  const EventType* state_type_ = nullptr;
  const EventType* counter_type_ = nullptr;
  Sleepers at_start_, at_end_;
  std::map<Cpu, Task> runners_;  // at the start
  std::map<std::string, CounterGroup, std::less<>> counters_;
  SymbolTable symbols_;
};

}  // namespace kreel::analyzer
