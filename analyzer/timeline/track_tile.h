// A tile holds the tracks of CPUs, threads and disks for one time range, read in one pass.
//
// A pass that starts in the middle of a trace cannot see spans that began long before. Those are copied from
// the tile of the whole trace, which has exactly every span at least as long as its resolution. Shorter spans
// are seen whole by reading that much further on both sides. So a partial tile agrees with the whole one, and
// only the events near its range are read.
#pragma once

#include <functional>
#include <optional>

#include "analyzer/timeline/disk_tracks.h"
#include "analyzer/timeline/thread_table.h"

namespace kreel {
class TraceReader;
namespace analyzer {
class Replay;
}
}  // namespace kreel

namespace kreel::analyzer::timeline {

// Called with the time that a pass has reached. Returning false cancels the pass; discard its result then.
using Progress = std::function<bool(Time)>;

// A slice's `who` is a ThreadId in `tasks` and `samples`, and a TypeId in the others. The samples are those
// of a lower level of detail, each as long as the time that it stands for.
enum class CpuLane : uint8_t { tasks, hard_irqs, soft_irqs, events, samples };
inline constexpr size_t kCpuLanes = 5;
// A slice's `who` is a TypeId in `events`, a position in the CallNames in `calls`, and else a Cpu. For a
// sleep, see Slice::kind.
enum class ThreadLane : uint8_t { states, events, calls, samples };
inline constexpr size_t kThreadLanes = 4;

using CallNames = std::vector<std::string>;  // printable

struct TileRequest {
  TimeRange range;
  Duration resolution{};                         // 0 merges no slices
  std::optional<std::vector<ThreadId>> threads;  // sorted; unset: all
  size_t most_cpu_slices = 500'000;
  size_t most_thread_slices = 500'000;

  bool operator==(const TileRequest&) const = default;
};

struct TrackTile {
  TileRequest request;
  std::shared_ptr<const ThreadTable> threads;
  std::shared_ptr<const CallNames> call_names;
  TrackSet cpu_tracks;
  TrackSet thread_tracks;
  DiskTracks disk_tracks;

  const Track& track(Cpu cpu, CpuLane lane) const { return cpu_tracks[raw(cpu) * kCpuLanes + raw(lane)]; }
  const Track& track(ThreadId id, ThreadLane lane) const {
    return thread_tracks[raw(id) * kThreadLanes + raw(lane)];
  }
  bool covers(TimeRange range) const {
    return request.range.begin <= range.begin && range.end <= request.range.end;
  }
  bool has(ThreadId id) const;
  size_t memory() const { return cpu_tracks.memory() + thread_tracks.memory() + disk_tracks.quick.memory(); }
};

class TileBuilder {
 public:
  // Subscribes to `replay` and sets its time range. `whole` is the tile of the whole trace. If it is null,
  // the new tile assigns its own ThreadIds and lacks the spans that began before its range.
  TileBuilder(Replay& replay, TileRequest request, const TrackTile* whole);
  ~TileBuilder();

  // A copy of what has been read so far, while the replay of the whole trace runs.
  TrackTile draft();
  // Call after the replay has run.
  TrackTile finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

TrackTile read_tile(const TraceReader& trace, TileRequest request, const TrackTile* whole,
                    const Progress& progress = {});

}  // namespace kreel::analyzer::timeline
