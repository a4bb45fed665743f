#include "analyzer/files/cut/carried_notes.h"

#include <algorithm>

#include "analyzer/files/rewrite/rewrite.h"
#include "analyzer/models/bpf_maps/bpf_maps.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "format/model/counter_notes.h"
#include "format/model/wait_events.h"
#include "format/model/wait_flags.h"

namespace kreel::analyzer {
namespace {

// The recorder looks at blocked tasks every 10 s, and more rarely where there are very many threads.
constexpr Duration kLookAhead = std::chrono::minutes(2);
// /proc never reports this count, so it cannot match a later note and prove that the task stayed asleep.
constexpr uint64_t kUnknownSwitches = ~uint64_t{0};
constexpr size_t kMostCounterGroups = 4096;

const EventType* find_note_type(const TraceInfo& info, Note note) {
  const EventType expected = make_note_type(note);
  for (const EventType* type : info.types_named(expected.name)) {
    if (type->fields == expected.fields) return type;
  }
  return nullptr;
}

}  // namespace

CarriedNotes::CarriedNotes(const TraceReader& trace, TimeRange range)
    : range_(range),
      state_type_(find_note_type(trace.info(), Note::task_state)),
      counter_type_(find_note_type(trace.info(), Note::counter)) {
  const bool cuts_start = range.begin > trace.status().begin;
  if (cuts_start || range.end <= trace.status().end) read_notes(trace);
  if (cuts_start && SchedEvents(trace.info()).switches_on_all_cpus) read_scheduler(trace);
  if (range.end <= trace.status().end) read_later_waits(trace);
}

void CarriedNotes::read_later_waits(const TraceReader& trace) {
  constexpr size_t kMostWaits = 65'536;
  const Time last = range_.end - Duration{1};
  Replay replay(trace, {});
  std::vector<StackId> stacks;
  const auto keep = [&](const Event& event) {
    std::vector<uint64_t> slots(event.record.values, event.record.values + event.type->slot_count);
    const bool is_sampled = event.type->name == wait_events::kSampledWait;
    const auto past = static_cast<uint64_t>(elapsed(last, event.time).count());
    const uint64_t ago = is_sampled ? slots[wait_events::kEndedAgo] : 0, beyond = past - std::min(past, ago);
    if (slots[wait_events::kDuration] <= beyond || later_waits_.size() == kMostWaits ||
        std::ranges::any_of(event.type->fields, &Field::holds_text)) {
      return;
    }
    slots[wait_events::kDuration] -= beyond;
    slots[wait_events::kFlags] &= ~uint64_t{kWaitEndSeen};
    if (is_sampled) slots[wait_events::kEndedAgo] -= std::min(past, ago);
    later_waits_.push_back({{*event.task}, event.type, event.cpu, std::move(slots)});
    stacks.push_back(replay.stacks().keep(event.stack));
  };
  const bool has_long_waits = replay.on_note(wait_events::make_long_wait_type(), keep);
  if (!replay.on_note(wait_events::make_sampled_wait_type(), keep) && !has_long_waits) return;
  replay.read_options().range = {range_.end, std::min(range_.end, kEndOfTime - kLookAhead) + kLookAhead};
  replay.run();
  for (size_t i = 0; i < stacks.size(); ++i)
    later_waits_[i].sleeper = make_sleeper(replay, later_waits_[i].sleeper.task, 0, 0, stacks[i]);
}

void CarriedNotes::emit_waits_at_end(const Sink& sink) const {
  for (const LaterWait& wait : later_waits_) {
    Event event = note_event(range_.end - Duration{1}, *wait.type, wait.sleeper.task, {wait.slots.data()},
                             wait.sleeper.stack.get());
    event.cpu = wait.cpu;
    sink(event);
  }
}

// If two notes have the same context switch count, the task stayed in one state between them.
void CarriedNotes::read_notes(const TraceReader& trace) {
  struct Seen {
    Time time{};
    Time birth{};
    uint64_t state = 0;
    uint64_t switches = 0;
    StackId stack{};
  };
  std::map<Tid, Seen> last;
  std::vector<std::tuple<Sleepers*, Task, Seen>> proven;
  Replay replay(trace, {});
  replay.on(Note::task_state, [&](const Event& event) {
    const uint64_t* values = event.record.values;
    const Seen now{event.time, event.task->birth, values[0], values[1], replay.stacks().keep(event.stack)};
    const auto [entry, is_first] = last.try_emplace(event.task->tid, now);
    const Seen before = std::exchange(entry->second, now);
    const char letter = static_cast<char>(now.state);
    const bool slept = !is_first && is_asleep(parse_task_state({&letter, 1})) && before.birth == now.birth &&
                       before.state == now.state && before.switches == now.switches;
    if (slept && before.time < range_.begin && now.time > range_.begin)
      proven.emplace_back(&at_start_, *event.task, before);
    if (slept && before.time < range_.end && now.time >= range_.end)
      proven.emplace_back(&at_end_, *event.task, before);
  });
  replay.on(Note::counter, [this](const Event& event) {
    if (event.time < range_.begin && event.type == counter_type_) read_counter(event);
  });
  replay.read_options().range.end = std::min(range_.end, kEndOfTime - kLookAhead) + kLookAhead;
  replay.run();
  for (const auto& [sleepers, task, seen] : proven)
    (*sleepers)[task.tid] =
        make_sleeper(replay, task, static_cast<char>(seen.state), seen.switches, seen.stack);
}

void CarriedNotes::read_scheduler(const TraceReader& trace) {
  Replay replay(trace, {});
  Scheduler& scheduler = replay.model<Scheduler>();
  scheduler.keep_stacks();
  replay.read_options().range.end = range_.begin;
  replay.run();
  for (const Cpu cpu : trace.info().cpus) {
    if (const TaskSpan* span = scheduler.running_on(cpu)) running_tasks_[cpu] = span->task;
  }
  scheduler.visit_open_spans([&](const TaskSpan& span) {
    const bool is_proven = is_asleep(span.state) && span.ends == Bound::edge && span.end >= range_.begin;
    if (!is_proven || span.task.pid == Pid::unknown) return;
    // Take the switch count from the notes, but the stack from sched_switch, where it is more complete.
    const auto noted = at_start_.find(span.task.tid);
    const uint64_t switches = noted != at_start_.end() ? noted->second.switches : kUnknownSwitches;
    at_start_[span.task.tid] =
        make_sleeper(replay, span.task, to_string(span.state)[0], switches, span.stack);
  });
}

void CarriedNotes::read_counter(const Event& event) {
  const std::string_view group_name = event.record.text(counter_type_->fields[0]);
  const std::string_view name = event.record.text(counter_type_->fields[1]);
  const uint64_t value = event.record.values[2];
  if (counters_.size() >= kMostCounterGroups && !counters_.contains(group_name)) return;
  CounterGroup& group = counters_[std::string(group_name)];
  if (name != counter_notes::kSampleEnd) {
    if (group.open_sample.size() <= 2 * counter_notes::kPerGroup)
      group.open_sample[std::string(name)] = value;
    return;
  }
  // A sample omits unchanged counters. After a missing sample, their values are no longer known.
  if (group.last_sample != value - 1) group.values.clear();
  group.last_sample = value;
  for (auto& [counter, stated] : std::exchange(group.open_sample, {})) {
    if (stated == static_cast<uint64_t>(counter_notes::kGone)) {
      group.values.erase(counter);
    } else if (group.values.size() <= counter_notes::kPerGroup || group.values.contains(counter)) {
      group.values[counter] = stated;
    }
  }
}

void CarriedNotes::complete_sample(const Event& event, const Sink& sink) {
  if (counters_.empty() || event.type != counter_type_) return;
  const auto found = counters_.find(event.record.text(counter_type_->fields[0]));
  if (found == counters_.end()) return;
  CounterGroup& group = found->second;
  const std::string_view name = event.record.text(counter_type_->fields[1]);
  if (name != counter_notes::kSampleEnd) {
    group.values.erase(std::string(name));
    return;
  }
  if (group.last_sample != event.record.values[2] - 1) group.values.clear();
  for (const auto& [counter, value] : group.values) {
    const std::array<std::string_view, 2> texts{found->first, counter};
    const std::array<uint64_t, 3> slots{0, 1, value};
    Event restated = event;
    restated.record = {slots.data(), texts.data()};
    sink(restated);
  }
  counters_.erase(found);
}

CarriedNotes::Sleeper CarriedNotes::make_sleeper(Replay& replay, const Task& task, char state,
                                                 uint64_t switches, StackId stack) {
  Sleeper sleeper{task, state, switches};
  sleeper.stack.assign(replay.stacks().get(stack));
  for (const Stack* frame = sleeper.stack.get(); frame != nullptr; frame = frame->caller) {
    const Location& location = *frame->location;
    if (location.mapping == nullptr) continue;
    const ModuleKey module = location.mapping->module->key;
    if (const Symbol* symbol = replay.symbols().find(module, location.symbol_offset()))
      symbols_.add(module, *symbol);
  }
  return sleeper;
}

void CarriedNotes::emit_running_tasks(const EventType& type, const Sink& sink) const {
  for (const auto& [cpu, task] : running_tasks_) {
    const uint64_t number = raw(cpu);
    sink(note_event(range_.begin, type, task, {&number}));
  }
}

void CarriedNotes::emit_notes(const Sleepers& sleepers, Time time, const Sink& sink) const {
  if (state_type_ == nullptr) return;
  for (const auto& [tid, sleeper] : sleepers) {
    const std::array<uint64_t, 2> values{static_cast<uint64_t>(sleeper.state), sleeper.switches};
    sink(note_event(time, *state_type_, sleeper.task, {values.data()}, sleeper.stack.get()));
  }
}

void emit_earlier_maps(const TraceReader& trace, Time begin, const CarriedNotes::Sink& sink) {
  MapReadings latest;
  Replay replay(trace, {});
  const auto keep = [&](MapReadings::Reading reading) {
    if (reading.time < begin) latest.keep(std::move(reading));
  };
  if (begin <= trace.status().begin || !on_map_reading(replay, keep)) return;
  replay.read_options().range.end = begin;
  replay.run();

  const EventType& type = *std::ranges::find_if(trace.info().types, is_map_note);
  const Task nobody;
  for (const auto& [name, reading] : latest.by_name()) {
    MapNote note = reading.note;
    note.age = begin - note.read_at(reading.time);
    sink(note_event(begin, type, nobody, MapRecord(note).get()));
  }
}

}  // namespace kreel::analyzer
