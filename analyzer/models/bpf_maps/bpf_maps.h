// The BPF maps of a trace, as of the time that a replay has reached.
#pragma once

#include <map>

#include "analyzer/replay/replay.h"
#include "format/system/bpf/map_note.h"

namespace kreel::analyzer {

// The latest reading of each map, still encoded. The number of maps and their total size are limited.
class MapReadings {
 public:
  struct Reading {
    Time time{};
    MapNote note;
  };
  using ByName = std::map<std::string, Reading, std::less<>>;

  // Replaces the map's earlier reading. If a limit would be exceeded, keeps neither and returns false.
  bool keep(Reading reading);
  const ByName& by_name() const { return readings_; }
  // The entries come in the order of their keys, and then of their CPUs. Throws FormatError.
  std::optional<BpfMap> decode(std::string_view name) const;

 private:
  ByName readings_;
  size_t bytes_ = 0;
};

// Calls `handler` with each reading in the replay, whatever the selection. False if the trace was recorded
// without maps.
bool on_map_reading(Replay& replay, const std::function<void(MapReadings::Reading)>& handler);

class BpfMaps {
 public:
  explicit BpfMaps(Replay& replay);
  BpfMaps(const BpfMaps&) = delete;
  BpfMaps& operator=(const BpfMaps&) = delete;

  bool were_recorded() const { return were_recorded_; }
  // The sorted names of the maps and global variables that have been read so far.
  std::vector<std::string> names() const;
  // The map's latest reading, with one entry for each key: a per-CPU map is summed. Decodes it on each call,
  // and throws FormatError if that fails.
  std::optional<BpfMap> find(std::string_view name) const;

 private:
  MapReadings latest_;
  bool were_recorded_;
};

}  // namespace kreel::analyzer
