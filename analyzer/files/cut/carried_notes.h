// State that a trace records only now and then, which a cut must therefore repeat: which tasks are running,
// which are asleep and with what stack, the values of counters that have not changed, and BPF maps.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "analyzer/replay/replay.h"
#include "analyzer/replay/symbols/owned_stack.h"
#include "format/file/read/symbol_table.h"

namespace kreel::analyzer {

class CarriedNotes {
 public:
  using Sink = std::function<void(const Event&)>;

  // Reads the file up to the end of `range`, and the notes that come shortly after it.
  CarriedNotes(const TraceReader& trace, TimeRange range);

  // Emit a note for each task that is known to be asleep at the start of the range, or at its end.
  void emit_sleepers_at_start(const Sink& sink) const { emit_notes(at_start_, range_.begin, sink); }
  void emit_sleepers_at_end(const Sink& sink) const { emit_notes(at_end_, range_.end - Duration{1}, sink); }
  // A long wait is recorded when it ends. This emits the part within the range of each one that ends after
  // it.
  void emit_waits_at_end(const Sink& sink) const;
  bool has_running_tasks() const { return !running_tasks_.empty(); }
  // Emits a note for each task that runs at the start. `type` is the cut's make_running_type().
  void emit_running_tasks(const EventType& type, const Sink& sink) const;
  // Call with each note in the range. Just before the note that ends a counter group's first sample, this
  // emits the unchanged counters that the sample left out.
  void complete_sample(const Event& event, const Sink& sink);

  // The symbols in the sleeping tasks' stacks, which may not occur in the range itself.
  const SymbolTable& symbols() const { return symbols_; }

 private:
  struct Sleeper {
    Task task;
    char state = 0;
    uint64_t switches = 0;
    OwnedStack stack;
  };
  using Sleepers = std::map<Tid, Sleeper>;
  struct LaterWait {
    Sleeper sleeper;
    const EventType* type = nullptr;
    Cpu cpu{};
    std::vector<uint64_t> slots;
  };
  struct CounterGroup {
    std::map<std::string, uint64_t, std::less<>> values;
    std::map<std::string, uint64_t, std::less<>> open_sample;
    std::optional<uint64_t> last_sample;
  };

  void read_scheduler(const TraceReader& trace);
  void read_notes(const TraceReader& trace);
  void read_later_waits(const TraceReader& trace);
  void read_counter(const Event& event);
  Sleeper make_sleeper(Replay& replay, const Task& task, char state, uint64_t switches, StackId stack);
  void emit_notes(const Sleepers& sleepers, Time time, const Sink& sink) const;

  TimeRange range_;
  const EventType* state_type_ = nullptr;
  const EventType* counter_type_ = nullptr;
  Sleepers at_start_, at_end_;
  std::deque<LaterWait> later_waits_;
  std::map<Cpu, Task> running_tasks_;  // at the start
  std::map<std::string, CounterGroup, std::less<>> counters_;
  SymbolTable symbols_;
};

// Emits each BPF map's last reading before `begin`, as a note at `begin`. Reads the file up to that time.
void emit_earlier_maps(const TraceReader& trace, Time begin, const CarriedNotes::Sink& sink);

}  // namespace kreel::analyzer
