// One pass over a trace in time order, for an analysis of your own.
#pragma once

#include <kreel/trace.h>

#include <cstdint>
#include <functional>

namespace kreel::v1 {

// Equal stacks have equal ids throughout a Replay.
enum class StackId : uint32_t { none = 0 };

struct Frame {
  // Where the trace does not prove a function: "module+0xoffset", or the bare address.
  std::string function;
  bool has_symbol = false;
  uint64_t offset = 0;      // into the function, if it has a symbol
  bool is_inlined = false;  // into the next frame, whose address it shares
  std::string module;       // without its folder; empty if unknown
  uint64_t address = 0;     // as first seen: processes that map the same code elsewhere share a StackId
  bool in_kernel = false;
  std::string file;  // without its folder; empty if unknown
  uint32_t line = 0;
};

// Valid during the call of its handler, and so is the text that it gives.
class KREEL_API Event {
 public:
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  EventType type() const;
  Nanoseconds time() const;
  // Each of these three is -1 where there is none, or it is unknown.
  int cpu() const;
  int pid() const;
  int tid() const;
  std::string_view comm() const;
  StackId stack() const;

  // These throw Error for a field of another type or kind, and for an index past the end. A signed integer is
  // sign-extended, so convert it to int64_t.
  uint64_t integer(Field field, size_t index = 0) const;
  std::string_view text(Field field) const;

 private:
  friend Access;
  Event(void* replay, const void* event) : replay_(replay), event_(event) {}

  void* replay_;
  const void* event_;
};

// Events in [begin, end] may be missing. Valid during the call of its handler.
class KREEL_API Gap {
 public:
  Gap(const Gap&) = delete;
  Gap& operator=(const Gap&) = delete;

  Nanoseconds begin() const;
  Nanoseconds end() const;
  // -1: every CPU.
  int cpu() const;
  // Such as "lost" or "paused". Later versions may add reasons.
  std::string_view reason() const;
  // 0 if nobody counted.
  uint64_t lost() const;
  bool affects(EventType type) const;

 private:
  friend Access;
  Gap(const void* replay, const void* gap) : replay_(replay), gap_(gap) {}

  const void* replay_;
  const void* gap_;
};

// CPUs start and stop being observed one after another, so near a trace's ends an event's partner may be
// missing. What pairs events should leave those out; what counts or lists them should not.
enum class Edges : uint8_t { include, leave_out };

class KREEL_API Replay {
 public:
  // `trace` outlives it.
  explicit Replay(const Trace& trace);
  explicit Replay(Trace&&) = delete;
  ~Replay();

  // Before run(). Only the types that have a handler are decoded.
  void on(EventType type, std::function<void(const Event&)> handler, Edges edges = Edges::include);
  // Called at the gap's beginning. Pair no events across one that affects them.
  void on_gap(std::function<void(const Gap&)> handler);

  // Once. Handlers are called on this thread, and what they throw passes through. Damage is no error: it
  // comes as gaps and warnings.
  void run();

  // Innermost first. Names can follow their events in a trace, so ask after run().
  std::vector<Frame> frames(StackId stack);
  // What a result must admit: losses, damage, a missing end, and frames that could not be named.
  std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::v1
