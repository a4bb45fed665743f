// The rows of Perfetto's timeline, each described before its first use, and the events on them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/files/perfetto/packet_stream.h"
#include "analyzer/models/system_counters/counter_reader.h"
#include "analyzer/results/cell.h"

namespace kreel::analyzer::perfetto {

enum class TrackId : uint64_t { none = 0 };

struct Annotation {
  uint64_t name = 0;  // interned
  Cell value;         // null is left out
};

struct TrackItem {
  uint64_t name_iid = 0;  // for a name that recurs; otherwise `name`
  std::string_view name;
  std::span<const Annotation> annotations;
  uint64_t stack = 0;  // interned
};

class Tracks {
 public:
  explicit Tracks(PacketStream& stream) : stream_(stream) {}

  // Tells Perfetto the task's name and process, if they are new or have changed.
  void introduce(const Task& task, Time time);
  // The thread's own track, or the CPU's if no thread is known.
  TrackId of(const Task& task, Cpu cpu, Time time);
  TrackId named(const std::string& name, TrackId parent = TrackId::none);

  Annotation annotate(std::string_view name, Cell value);
  void add_instant(TrackId track, Time time, const TrackItem& item);
  // Slices on one track must nest, so one that overlaps goes on another track of the same name.
  void add_slice(const std::string& track, TrackId parent, Time begin, Time end, const TrackItem& item);
  void add_counter(const CounterReading& reading);

 private:
  struct Lane {
    TrackId track;
    Time busy_until;
  };
  struct Thread {
    Task task;
    bool has_track = false;
  };

  TrackId describe(std::string_view name, TrackId parent, uint32_t counter_unit = 0);
  void add_event(TrackId track, Time time, uint32_t type, const TrackItem& item);

  PacketStream& stream_;
  uint64_t described_ = 0;
  absl::flat_hash_map<Tid, Thread> threads_;
  absl::flat_hash_map<Cpu, TrackId> cpus_;
  std::map<std::pair<TrackId, std::string>, TrackId> named_;
  std::map<std::pair<TrackId, std::string>, std::vector<Lane>> lanes_;
  std::vector<TrackId> counters_;  // by CounterInfo::index
  std::string scratch_;
};

}  // namespace kreel::analyzer::perfetto
