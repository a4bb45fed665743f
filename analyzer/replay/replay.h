// One pass over a trace, for any number of analyses: they subscribe, and are then called in time order. Only
// the event types that have a subscriber are decoded.
#pragma once

#include <functional>
#include <memory>
#include <tuple>
#include <typeindex>

#include "analyzer/replay/omissions.h"
#include "analyzer/replay/selection.h"
#include "analyzer/replay/stack_table.h"
#include "analyzer/replay/symbols/symbolizer.h"
#include "analyzer/replay/trace_warnings.h"
#include "analyzer/results/warning.h"
#include "format/file/read/trace_reader.h"
#include "format/model/notes.h"

namespace kreel::analyzer {

// Recording starts and stops on one CPU after another, so at a trace's edges an event's partner may be
// missing. Handlers that pair events must leave the edges out; those that count or list should not.
enum class Edges : uint8_t { leave_out, include };

// Events that are recorded only in bursts have a gap for nearly the whole trace. Handlers that pair events
// must get those gaps; those that list gaps should not.
enum class Standby : uint8_t { leave_out, include };

// All the fields that a handler reads. Null ones are ignored.
using FieldsRead = std::vector<const Field*>;

class Replay {
 public:
  using EventHandler = std::function<void(const Event&)>;
  using GapHandler = std::function<void(const Gap&)>;

  Replay(const TraceReader& trace, Selection selection, const SymbolOptions& symbols = {});

  const TraceReader& trace() const { return trace_; }
  const TraceInfo& info() const { return trace_.info(); }
  const Selection& selection() const { return selection_; }
  const SymbolOptions& symbol_options() const { return symbol_options_; }

  // Whether --cgroup selects the cgroup at this path. A container's name is known once a task of it has been
  // read.
  bool is_selected_cgroup(std::string_view path) const {
    return !path.empty() && selection_.cgroups.match(trace_.cgroups().at_path(path));
  }

  // Subscribe before run(). Handlers see all events, whatever the selection, in the order of subscribing.
  void on(const EventType& type, EventHandler handler, Edges edges = Edges::leave_out);
  // The same but faster, because only the fields that some handler lists are decoded. The handler must not
  // read any other field, even through a filter or a print format.
  void on(const EventType& type, const FieldsRead& fields, EventHandler handler,
          Edges edges = Edges::leave_out);
  // Puts the handler before all others, so that it runs before the shared models have seen the event.
  void on_first(const EventType& type, EventHandler handler);
  void on(Note note, const EventHandler& handler) { on_note(make_note_type(note), handler); }
  // Subscribes to the trace's types that have the name of `expected` and begin with its fields, so that the
  // handler may read their slots by position. Returns whether there are any.
  bool on_note(const EventType& expected, const EventHandler& handler, Edges edges = Edges::include);
  // Called at each gap's beginning, with its end known, but not for edges. Use Gap::affects for your types.
  void on_gap(GapHandler handler, Standby standby = Standby::leave_out);
  // Called with each batch of a few hundred events before it is delivered, to prefetch what they will need.
  void on_prefetch(std::function<void(std::span<const Event>)> handler) {
    on_prefetch_.push_back(std::move(handler));
  }
  // Calls `handler(time)` once everything before each of first, first + period, ... has been delivered.
  // The first call at or past the selection's end is the last.
  void every(Duration period, Time first, std::function<void(Time)> handler);
  bool has_intervals() const { return !timers_.empty(); }
  // Called now and then with the time reached. Returning false ends the replay there.
  void on_progress(std::function<bool(Time)> handler) { on_progress_ = std::move(handler); }
  // Calls that handler, for work that goes on beside the replay.
  bool report_progress(Time time) const { return !on_progress_ || on_progress_(time); }
  // The replay's shared model of this class, such as the Scheduler. The first call constructs it from the
  // replay and the options, which subscribes it. Different options give a separate model.
  template <typename Model, typename... ModelOptions>
  Model& model(const ModelOptions&... options);
  // The type of each subscription so far, in order. Each call of model() adds that model's types again.
  const std::vector<const EventType*>& subscriptions() const { return subscriptions_; }
  // Whether the gap affects a type that has a subscriber.
  bool uses_events_of(const Gap& gap) const;
  // How much of the trace to read, for all subscribers.
  ReadOptions& read_options() { return read_options_; }

  void run();

  // Times are shown as counted from here.
  Time origin() const { return origin_; }
  // Shows clock times if --from or --to was given as one, and otherwise counts from origin().
  TimeLabels time_labels() const { return {origin_, selection_.is_by_clock ? &info().wall_clock : nullptr}; }
  // Whether events at this time, which is being delivered, are left out for Edges::leave_out.
  bool is_at_edge(Time time) const { return edge_.contains(time); }
  // All CPUs were recorded in [observed_begin, observed_end]. observed_begin() is valid from the first sample
  // on. observed_end() is the time reached so far, and after run() the end of that range.
  Time observed_begin() const { return observed_begin_; }
  Time observed_end() const { return observed_end_; }
  const TraceStatus& status() const { return cursor_ ? cursor_->status() : trace_.status(); }
  const GapTotals& gaps() const { return gaps_; }
  // Why and for how long the recorder left out events of these types in the selected time, as far as
  // replayed.
  std::map<GapReason, GapTotal> omissions(std::span<const EventType* const> types) const {
    return omissions_.concerning(types, status().type_counts);
  }
  std::map<GapReason, GapTotal> omissions() const { return omissions(subscriptions_); }

  // The symbols read from the trace so far. Only valid once run() has begun.
  const SymbolTable& symbols() const { return cursor_->symbols(); }
  StackTable& stacks() { return stacks_; }
  // Slow, so use it for results and not for each event. Call it late: symbols can come after their events.
  CallStack name(const Stack* stack);
  CallStack name(StackId stack) { return name(stacks_.get(stack)); }

  // Warnings about the trace, and about the stacks that could not be named so far.
  Warnings warnings() const;

 private:
  struct Subscriber {
    EventHandler handler;
    Edges edges;
  };
  struct Timer {
    Duration period;
    Time next;
    std::function<void(Time)> handler;
  };

  struct OwnedModel {
    std::type_index type;
    std::shared_ptr<void> object;
    std::vector<const EventType*> subscriptions;
  };

  void mark_read(const EventType& type, const Field& field);
  void deliver(std::span<const Event> events);
  void deliver(const Gap& gap);
  void reach(Time time);
  void warn_of_edges(Warnings& warnings) const;

  const TraceReader& trace_;
  Selection selection_;
  ReadOptions read_options_;
  std::vector<std::vector<Subscriber>> subscribers_;  // by TypeId
  std::vector<const EventType*> subscriptions_;
  std::vector<std::pair<GapHandler, Standby>> gap_handlers_;
  std::vector<std::function<void(std::span<const Event>)>> on_prefetch_;
  std::vector<Timer> timers_;
  Time next_timer_ = kEndOfTime;
  std::function<bool(Time)> on_progress_;

  std::optional<Cursor> cursor_;
  Time origin_;
  Time observed_begin_;
  Time observed_end_;
  TimeRange edge_{Time{}, Time{}};  // the latest edge gap, merged with those that it overlaps
  uint64_t delivered_ = 0;
  uint64_t left_out_ = 0;  // selected samples at the edges that some subscriber did not get
  GapTotals gaps_;         // without omissions
  Omissions omissions_;
  StackTable stacks_;
  SymbolOptions symbol_options_;
  Symbolizer symbolizer_;
  std::vector<OwnedModel> models_;
};

template <typename Model, typename... ModelOptions>
Model& Replay::model(const ModelOptions&... options) {
  struct Made {
    std::tuple<ModelOptions...> options;
    Model model;
  };
  for (const OwnedModel& owned : models_) {
    Made* made = owned.type == typeid(Made) ? static_cast<Made*>(owned.object.get()) : nullptr;
    if (made == nullptr || made->options != std::tie(options...)) continue;
    subscriptions_.insert(subscriptions_.end(), owned.subscriptions.begin(), owned.subscriptions.end());
    return made->model;
  }
  const auto first = std::ssize(subscriptions_);
  const std::shared_ptr<Made> made(new Made{{options...}, Model(*this, options...)});
  models_.push_back({typeid(Made), made, {subscriptions_.begin() + first, subscriptions_.end()}});
  return made->model;
}

}  // namespace kreel::analyzer
