// One pass over a trace in time order, for an analysis of your own.
#pragma once

#include <kreel/trace.h>

#include <cstdint>
#include <functional>

namespace kreel::v1 {

// Equal stacks have equal ids throughout a Replay.
enum class StackId : uint32_t { none = 0 };

struct Frame {
  // If the function is unknown, this is "module+0xoffset" or just the address.
  std::string function;
  bool has_symbol = false;
  uint64_t offset = 0;      // into the function, if it has a symbol
  bool is_inlined = false;  // inlined into the next frame, whose address it shares
  std::string module;       // without its folder; empty if unknown
  uint64_t address = 0;     // as first seen: processes that map the same code elsewhere share a StackId
  bool in_kernel = false;
  std::string file;  // without its folder; empty if unknown
  uint32_t line = 0;
};

// An Event, and any text that it returns, is valid only during the call to the handler.
class KREEL_API Event {
 public:
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  EventType type() const;
  Nanoseconds time() const;
  // cpu(), pid() and tid() return -1 if the event has no such value or it is unknown.
  int cpu() const;
  int pid() const;
  int tid() const;
  std::string_view comm() const;
  StackId stack() const;

  // These throw Error if the field belongs to another event type, if it is text instead of an integer or the
  // reverse, or if the index is too large. A signed integer is sign-extended, so convert it to int64_t.
  uint64_t integer(Field field, size_t index = 0) const;
  std::string_view text(Field field) const;

 private:
  friend Access;
  Event(void* replay, const void* event) : replay_(replay), event_(event) {}

  void* replay_;
  const void* event_;
};

// Events in [begin, end] may be missing. A Gap is valid only during the call to the handler.
class KREEL_API Gap {
 public:
  Gap(const Gap&) = delete;
  Gap& operator=(const Gap&) = delete;

  Nanoseconds begin() const;
  Nanoseconds end() const;
  // -1 if the gap affects every CPU.
  int cpu() const;
  // Such as "lost" or "paused". Later versions may add reasons.
  std::string_view reason() const;
  // The number of lost events, or 0 if they were not counted.
  uint64_t lost() const;
  bool affects(EventType type) const;

 private:
  friend Access;
  Gap(const void* replay, const void* gap) : replay_(replay), gap_(gap) {}

  const void* replay_;
  const void* gap_;
};

// Recording starts and stops on one CPU after another, so near a trace's start and end an event's partner may
// be missing. Use leave_out if you pair events, and include if you count or list them.
enum class Edges : uint8_t { include, leave_out };

class KREEL_API Replay {
 public:
  // `trace` must outlive the Replay.
  explicit Replay(const Trace& trace);
  explicit Replay(Trace&&) = delete;
  ~Replay();

  // Call before run(). Only the types that have a handler are decoded.
  void on(EventType type, std::function<void(const Event&)> handler, Edges edges = Edges::include);
  // The handler is called where a gap begins. Do not pair events across a gap that affects them.
  void on_gap(std::function<void(const Gap&)> handler);

  // Call only once. Handlers run on the calling thread, and their exceptions propagate. Damage in the trace
  // does not throw; it is reported as gaps and warnings.
  void run();

  // The frames, innermost first. Symbols can come after their events in a trace, so call this after run().
  std::vector<Frame> frames(StackId stack);
  // Warnings to show with a result: lost events, damage, an unfinished trace and frames without symbols.
  std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::v1
