// The tracks of CPUs and threads for one stretch of time, from one pass over it.
//
// A pass that starts in mid-trace cannot know what began long before. It need not: the sheet of the whole
// trace has every span that is as long as its resolution exactly, and any shorter one is seen whole by
// reading that much further on both sides. So a sheet of a part agrees with the whole, and costs only its own
// events.
#pragma once

#include <functional>
#include <optional>

#include "analyzer/timeline/thread_table.h"
#include "analyzer/timeline/track.h"

namespace kreel {
class TraceReader;
namespace analyzer {
class Replay;
}
}  // namespace kreel

namespace kreel::analyzer::timeline {

// Told the time that a pass has reached. Returning false ends it, and its result is then of no use.
using Progress = std::function<bool(Time)>;

// A slice's `who` is a ThreadId in `tasks`, and a TypeId in the others.
enum class CpuLane : uint8_t { tasks, hard_irqs, soft_irqs, events };
inline constexpr size_t kCpuLanes = 4;
// A slice's `who` is a Cpu in `states`, and a TypeId in `events`.
enum class ThreadLane : uint8_t { states, events };
inline constexpr size_t kThreadLanes = 2;

struct SheetRequest {
  TimeRange range;
  Duration resolution{};                         // 0 is exact
  std::optional<std::vector<ThreadId>> threads;  // sorted; unset: all
  size_t most_cpu_slices = 500'000;
  size_t most_thread_slices = 500'000;

  bool operator==(const SheetRequest&) const = default;
};

struct Sheet {
  SheetRequest request;
  std::shared_ptr<const ThreadTable> threads;
  TrackSet cpu_tracks;
  TrackSet thread_tracks;

  const Track& track(Cpu cpu, CpuLane lane) const { return cpu_tracks[raw(cpu) * kCpuLanes + raw(lane)]; }
  const Track& track(ThreadId id, ThreadLane lane) const {
    return thread_tracks[raw(id) * kThreadLanes + raw(lane)];
  }
  bool covers(TimeRange range) const {
    return request.range.begin <= range.begin && range.end <= request.range.end;
  }
  bool has(ThreadId id) const;
  size_t memory() const { return cpu_tracks.memory() + thread_tracks.memory(); }
};

class SheetBuilder {
 public:
  // Subscribes, and sets the time to read. Without `whole`, the sheet numbers its threads itself, and lacks
  // what began before its range.
  SheetBuilder(Replay& replay, SheetRequest request, const Sheet* whole);
  ~SheetBuilder();

  // After the replay has run.
  Sheet finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

Sheet read_sheet(const TraceReader& trace, SheetRequest request, const Sheet* whole,
                 const Progress& progress = {});

}  // namespace kreel::analyzer::timeline
