// Packets, bytes and bursts of each network device, in each direction.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/network/burst_finder.h"
#include "analyzer/models/pairing/blind_spots.h"
#include "analyzer/replay/glob_list.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/longest.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

struct DeviceChoice {
  GlobList names;
  std::optional<uint64_t> netns;
};

class DeviceTraffic {
 public:
  // Subscribes to those of the device events that the trace has. Throws UsageError.
  DeviceTraffic(Replay& replay, DeviceChoice choice, BurstRule rule);

  const std::vector<const EventType*>& types() const { return types_; }
  // Adds the tables "devices" and "bursts". `counted` is the time that they cover.
  void report(Duration counted, Report& report);
  void next_interval();

 private:
  struct Counts {
    uint64_t packets = 0;
    uint64_t bytes = 0;
    uint64_t refused = 0;
    uint64_t peak_bytes = 0;
  };
  // One direction of one device.
  struct Lane {
    std::string name;
    std::optional<uint64_t> netns;
    bool sends;
    bool is_chosen;
    BurstFinder finder;
    Counts counts;
    uint64_t ended_bursts = 0;
  };
  struct Listed {
    size_t lane;
    Burst burst;
    bool ongoing;
    bool may_be_larger;
  };
  struct Fields;

  void subscribe(std::string_view event, bool sends);
  void add(const Fields& fields, const Event& event);
  Lane* find_lane(const Fields& fields, const Event& event);
  void end_burst(Lane& lane, Time now);
  void offer(Longest<Listed, uint64_t>& list, const Lane& lane, const Burst& burst, bool ongoing) const;
  void add_warnings(Warnings& warnings) const;
  Table device_table(Duration counted) const;
  Table burst_table(const Longest<Listed, uint64_t>& list) const;

  Replay& replay_;
  DeviceChoice choice_;
  BurstRule rule_;
  std::vector<const EventType*> types_;
  bool has_namespaces_ = true;
  std::vector<Lane> lanes_;
  absl::flat_hash_map<std::tuple<size_t, uint64_t, bool>, size_t> positions_;  // by the hash of the name
  uint64_t without_lane_ = 0;
  Longest<Listed, uint64_t> bursts_;
  BlindSpots blind_;
};

}  // namespace kreel::analyzer
