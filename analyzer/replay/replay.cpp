#include "analyzer/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/replay/history.h"
#include "analyzer/replay/recording_warnings.h"
#include "format/base/units.h"
#include "format/file/read/symbol_table.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {

Replay::Replay(const TraceReader& trace, Selection selection, const SymbolOptions& symbols)
    : trace_(trace),
      selection_(std::move(selection)),
      subscribers_(trace.info().types.size()),
      origin_(trace.status().begin),
      observed_begin_(origin_),
      observed_end_(origin_),
      symbol_options_(symbols),
      symbolizer_(symbols) {
  read_options_.slots.resize(subscribers_.size());
}

void Replay::mark_read(const EventType& type, const Field& field) {
  std::fill_n(read_options_.slots[raw(type.id)].begin() + field.slot, field.slot_count, true);
}

void Replay::on(const EventType& type, EventHandler handler, Edges edges) {
  FieldsRead all;
  for (const Field& field : type.fields) all.push_back(&field);
  on(type, all, std::move(handler), edges);
}

void Replay::on(const EventType& type, const FieldsRead& fields, EventHandler handler, Edges edges) {
  read_options_.slots[raw(type.id)].resize(type.slot_count);
  for (const Field* field : fields) {
    if (field != nullptr) mark_read(type, *field);
  }
  if (const auto copy = StackCopyFields::of(type)) {
    for (const Field& field : type.fields) mark_read(type, field);
    handler = [this, copy = *copy, handler = std::move(handler)](Event event) {
      event.stack = symbolizer_.unwind(event, copy, info().architecture);
      handler(event);
    };
  }
  subscriptions_.push_back(&type);
  subscribers_[raw(type.id)].push_back({std::move(handler), edges});
}

void Replay::on_first(const EventType& type, EventHandler handler) {
  on(type, std::move(handler));
  std::vector<Subscriber>& subscribers = subscribers_[raw(type.id)];
  std::ranges::rotate(subscribers, subscribers.end() - 1);
}

bool Replay::on_note(const EventType& expected, const EventHandler& handler, Edges edges) {
  bool has_any = false;
  for (const EventType* type : info().types_named(expected.name)) {
    const bool fits = type->fields.size() >= expected.fields.size() &&
                      std::equal(expected.fields.begin(), expected.fields.end(), type->fields.begin());
    if (fits) on(*type, handler, edges);
    has_any |= fits;
  }
  return has_any;
}

void Replay::on_gap(GapHandler handler, Standby standby) {
  gap_handlers_.emplace_back(std::move(handler), standby);
}

bool Replay::uses_events_of(const Gap& gap) const {
  return std::ranges::any_of(subscriptions_, [&](const EventType* type) { return gap.affects(type->id); });
}

void Replay::every(Duration period, Time first, std::function<void(Time)> handler) {
  timers_.push_back({period, first, std::move(handler)});
  next_timer_ = std::min(next_timer_, first);
}

void Replay::run() {
  for (const auto& subscribers : subscribers_) read_options_.types.push_back(!subscribers.empty());
  cursor_.emplace(trace_.read(read_options_));
  bool stopped = false;
  while (const auto step = cursor_->next()) {
    reach(step->time);
    if (step->gap != nullptr) deliver(*step->gap);
    deliver(step->events);
    stopped = !report_progress(observed_end_);
    if (stopped) break;
  }
  if (!stopped) reach(std::min(status().end, read_options_.range.end));
  const bool ends_in_edge = edge_.begin > origin_ && edge_.end > observed_end_;
  if (ends_in_edge) observed_end_ = std::max(observed_begin_, edge_.begin);
}

void Replay::reach(Time time) {
  while (time >= next_timer_ && !timers_.empty()) {
    Timer& due = *std::ranges::min_element(timers_, {}, &Timer::next);
    observed_end_ = std::max(observed_end_, due.next);
    due.handler(due.next);
    // A timer ends with the selection, as the trace may go on for any time.
    due.next = due.next >= selection_.range.end || due.period > kEndOfTime - due.next ? Time::max()
                                                                                      : due.next + due.period;
    next_timer_ = std::ranges::min_element(timers_, {}, &Timer::next)->next;
  }
  observed_end_ = std::max(observed_end_, time);
}

void Replay::deliver(std::span<const Event> events) {
  for (const auto& handler : on_prefetch_) handler(events);
  for (const Event& event : events) {
    if (event.time >= next_timer_) reach(event.time);
    const bool at_edge = edge_.contains(event.time);
    const std::vector<Subscriber>& subscribers = subscribers_[raw(event.type->id)];
    for (const Subscriber& subscriber : subscribers) {
      if (!at_edge || subscriber.edges == Edges::include) subscriber.handler(event);
    }
    if (at_edge && event.type->is_sample() && selection_.range.contains(event.time)) [[unlikely]]
      left_out_ += std::ranges::count(subscribers, Edges::leave_out, &Subscriber::edges) > 0 ? 1U : 0U;
  }
  delivered_ += events.size();
  if (!events.empty()) observed_end_ = std::max(observed_end_, events.back().time);
}

void Replay::deliver(const Gap& gap) {
  if (!is_omission(gap.reason)) {
    gaps_.add(gap);
  } else if (selection_.range.touches(gap.begin, gap.end)) {
    omissions_.add(gap);
  }
  if (gap.reason != GapReason::edge) {
    for (const auto& [handler, standby] : gap_handlers_) {
      if (gap.reason != GapReason::standby || standby == Standby::include) handler(gap);
    }
    return;
  }
  if (gap.begin > edge_.end) edge_.begin = gap.begin;
  edge_.end = std::max(edge_.end, gap.end + Duration{1});
  if (edge_.begin <= origin_) observed_begin_ = std::max(observed_begin_, gap.end);
}

CallStack Replay::name(const Stack* stack) {
  return stack != nullptr ? symbolizer_.name(*stack, cursor_->symbols()) : CallStack();
}

// Every trace has edges, so warn only if it was cut off, or if at least 100 events and 1% were left out.
void Replay::warn_of_edges(Warnings& warnings) const {
  constexpr uint64_t kFewestEvents = 100, kOneIn = 100;
  const bool was_cut_off = !status().complete || info().settings.has(history::kWasUnfinished);
  if (left_out_ == 0 || (!was_cut_off && left_out_ < std::max(kFewestEvents, delivered_ / kOneIn))) return;
  warnings.push_back(
      {WarningCode::left_out,
       fmt::format("this analysis left out {} at the ends of the trace, where for {} not all CPUs were being "
                   "recorded",
                   format_count(left_out_, "event"), format_duration(gaps_.of(GapReason::edge).duration))});
}

Warnings Replay::warnings() const {
  const WallClock* clock = time_labels().clock;
  Warnings warnings = trace_warnings(status(), gaps_, clock);
  for (const auto& [reason, total] : omissions())
    warnings.push_back(gap_warning(reason, total, time_labels()));
  add_recording_warnings(trace_, warnings);
  if (!selection_.cgroups.empty() && trace_.cgroups().empty() && !status().end_unknown)
    warnings.push_back({WarningCode::empty_selection,
                        "this trace does not say which cgroup a task is in; kreel 1.0 and perf store none"});
  if (trace_.cgroups().is_full())
    warnings.push_back(
        {WarningCode::left_out, "the trace has too many cgroups, so the tasks of later ones have none"});
  if (!status().end_unknown) warn_of_edges(warnings);
  if (!status().end_unknown && !selection_.range.touches(origin_, status().end))
    warnings.push_back(
        {WarningCode::empty_selection, "--from and --to select nothing: " + describe_range(status(), clock)});
  for (Warning& warning : symbolizer_.warnings()) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace kreel::analyzer
