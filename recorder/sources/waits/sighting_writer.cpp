#include "recorder/sources/waits/sighting_writer.h"

#include <algorithm>

#include "format/model/wait_events.h"

namespace kreel::recorder {
namespace {

// By Bucket. Sleeps in state S have their own, as they are mostly idle time.
constexpr std::array<double, 4> kNotesPerSecond{20, 50, 48, 20};
// A stall often hits many threads at once, so the buckets hold this many seconds of notes.
constexpr double kSecondsOfNotes = 10;

// Digits below a millisecond would mean nothing, and would double the size of a note.
constexpr int64_t kStep = 1 << 20;
uint64_t steps_down(Duration time) { return static_cast<uint64_t>(time.count() / kStep * kStep); }
uint64_t nearest_step(uint64_t ns) { return (ns + kStep / 2) / kStep * kStep; }

TypeId id_of(const TraceWriter& writer, const EventType& type) {
  return writer.info().types_named(type.name).front()->id;
}

}  // namespace

void SightingWriter::add_types(TraceInfo& info) {
  for (const auto make : {wait_events::make_sampled_wait_type, wait_events::make_ongoing_wait_type,
                          thread_notes::make_time_type, thread_notes::make_sleep_type,
                          thread_notes::make_lock_wait_type, thread_notes::make_lock_holder_type}) {
    info.add_type(make());
  }
}

SightingWriter::SightingWriter(ProcessTable& processes, KernelSymbols& symbols, TraceWriter& writer)
    : processes_(processes),
      writer_(writer),
      stacks_(symbols, writer),
      ended_(id_of(writer, wait_events::make_sampled_wait_type())),
      ongoing_(id_of(writer, wait_events::make_ongoing_wait_type())),
      period_(id_of(writer, thread_notes::make_time_type())),
      sleep_(id_of(writer, thread_notes::make_sleep_type())),
      lock_wait_(id_of(writer, thread_notes::make_lock_wait_type())),
      lock_holder_(id_of(writer, thread_notes::make_lock_holder_type())) {}

void SightingWriter::advance(Time now) {
  const double seconds = std::chrono::duration<double>(elapsed(std::exchange(now_, now), now)).count();
  const double scale = std::max(1.0, static_cast<double>(writer_.info().cpus.size()) / 16);
  for (size_t kind = 0; kind < tokens_.size(); ++kind) {
    const double rate = kNotesPerSecond[kind] * scale;
    tokens_[kind] = std::min(tokens_[kind] + seconds * rate, kSecondsOfNotes * rate);
  }
}

std::optional<Task> SightingWriter::admit(Bucket bucket, ThreadId thread, Time seen) {
  const Task& task = processes_.task_at(kEndOfTime, thread.pid, thread.tid);
  if (tokens_[raw(bucket)] < 1 || task.birth > seen) return std::nullopt;
  --tokens_[raw(bucket)];
  return task;
}

void SightingWriter::add(TypeId type, const Task& task, const WaitPlace& place,
                         std::initializer_list<uint64_t> slots) {
  const AddressSpace* space = place.user_address != 0 ? processes_.space_at(kEndOfTime, task.pid) : nullptr;
  writer_.add({now_,
               Cpu::none,
               type,
               &task,
               stacks_.intern(place.stack, place.user_address, space),
               {.values = std::data(slots)}});
}

void SightingWriter::write(const SampledWait& wait) {
  const bool is_sleep = wait.place.state == 'S' && !wait.place.lock && !wait.switches;
  const auto task = admit(is_sleep ? Bucket::sleeps : Bucket::waits, wait.thread, wait.end);
  if (!task) return;
  const uint64_t ago = steps_down(elapsed(wait.end, now_)) + kStep;
  const uint64_t length = steps_down(elapsed(wait.begin, now_ - Duration(ago)));
  add(wait.switches ? ongoing_ : ended_, *task, wait.place,
      {static_cast<uint64_t>(wait.place.state), 0, length, ago, wait.switches.value_or(0)});
}

void SightingWriter::write(const ThreadPeriod& period) {
  const auto task = admit(Bucket::periods, period.thread, period.end);
  if (!task) return;
  for (const auto& [place, samples, weight] : period.sleeps) {
    // With one place, the weight does not matter.
    add(sleep_, *task, place,
        {static_cast<uint64_t>(place.state), samples, period.sleeps.size() > 1 ? steps_down(weight) : kStep});
  }
  const uint64_t ago = steps_down(elapsed(period.end, now_));
  const bool is_known = period.cpu != Cpu::none;
  add(period_, *task, {},
      {steps_down(elapsed(period.begin, now_)) - ago, ago, nearest_step(period.times.running_ns),
       nearest_step(period.times.runnable_ns), period.times.runs,
       static_cast<uint64_t>(is_known ? period.priority : thread_notes::kUsualPriority), raw(period.cpu)});
}

void SightingWriter::write(const LockSighting& sighting) {
  const auto waiter = admit(Bucket::locks, sighting.waiter, sighting.time);
  if (!waiter) return;
  const Task holder = processes_.task_at(kEndOfTime, sighting.owner_pid, sighting.owner.tid);
  add(lock_holder_, holder, sighting.owner_place, {static_cast<uint64_t>(sighting.owner_place.state)});
  add(lock_wait_, *waiter, sighting.waiter_place,
      {raw(sighting.owner.lock), static_cast<uint64_t>(raw(holder.tid)), sighting.owner.is_shared ? 1U : 0U,
       sighting.waiter_runs, steps_down(elapsed(sighting.time, now_))});
}

}  // namespace kreel::recorder
