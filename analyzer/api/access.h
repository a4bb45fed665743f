// Connects the public classes to the internal ones. They hold only pointers, so the internals can change.
#pragma once

#include <kreel/replay.h>

#include "analyzer/replay/replay.h"
#include "format/base/error.h"

namespace kreel::v1 {

struct Trace::State {
  TraceReader reader;
  bool is_used_up = false;  // true once a pipe has been replayed
};

struct Access {
  // Throws Error for a second pass over a pipe.
  static const TraceReader& reader_for_a_pass(const Trace& trace);

  static EventType wrap(const kreel::EventType& type) { return EventType(&type); }
  static Field wrap(const kreel::EventType& type, const kreel::Field& field) { return {&type, &field}; }
  static Event wrap(analyzer::Replay& replay, const kreel::Event& event) { return {&replay, &event}; }
  static Gap wrap(const analyzer::Replay& replay, const kreel::Gap& gap) { return {&replay, &gap}; }

  static const auto& inner(EventType type) { return *static_cast<const kreel::EventType*>(type.type_); }
  static const auto& inner(Field field) { return *static_cast<const kreel::Field*>(field.field_); }
  static const auto& inner(const Event& event) { return *static_cast<const kreel::Event*>(event.event_); }
  static const auto& inner(const Gap& gap) { return *static_cast<const kreel::Gap*>(gap.gap_); }
  static auto& replay(const Event& event) { return *static_cast<analyzer::Replay*>(event.replay_); }
  static const auto& replay(const Gap& gap) { return *static_cast<const analyzer::Replay*>(gap.replay_); }

  static bool is_of(Field field, const kreel::EventType& type) { return field.type_ == &type; }
  // Throws Error unless the type is one of this trace's.
  static const kreel::EventType& inner(EventType type, const TraceInfo& info);
};

// Runs `work` and rethrows the internal kreel::Error, which callers cannot name, as the public Error.
template <typename Work>
auto with_public_errors(Work work) try {
  return work();
} catch (const kreel::Error& error) {
  throw Error(error.what());
}

}  // namespace kreel::v1
