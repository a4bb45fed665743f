// Round-trip times and retransmits of each TCP connection.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analyzer/analyses/network/flow_key.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/distribution.h"

namespace kreel::analyzer {

class TcpFlows {
 public:
  // Subscribes to the TCP events that the trace has. `ports`, if not empty, selects flows by either port.
  TcpFlows(Replay& replay, std::vector<uint16_t> ports);

  const std::vector<const EventType*>& types() const { return types_; }
  // Adds the table "flows".
  void report(Report& report) const;
  void next_interval();

 private:
  struct Flow {
    FlowKey key;
    uint64_t segments = 0;
    uint64_t bytes = 0;
    Distribution round_trips;
    Duration last_round_trip{};
    uint64_t retransmits = 0;
    uint64_t failed_retransmits = 0;
    uint64_t synack_retransmits = 0;
    uint64_t sockets = 0;
    uint64_t last_cookie = 0;
  };

  // Returns false if the trace lacks the event. `make_handler(type)` returns the callback for its events.
  template <typename MakeHandler>
  bool subscribe(std::string_view event, const MakeHandler& make_handler);
  Flow* find_flow(const FlowKey& key);
  void count_socket(Flow& flow, uint64_t cookie);
  std::vector<Value> cells_of(const Flow& flow) const;

  Replay& replay_;
  std::vector<uint16_t> ports_;
  std::vector<const EventType*> types_;
  // Which values the trace provides. The others are shown as unknown, not as 0.
  bool has_segments_ = false, has_bytes_ = false, has_retransmits_ = false, has_failures_ = false,
       has_synacks_ = false;

  std::vector<Flow> flows_;
  absl::flat_hash_map<FlowKey, size_t> positions_;
  absl::flat_hash_set<std::pair<size_t, uint64_t>> sockets_;  // pairs of a flow's index and a socket cookie
  uint64_t without_flow_ = 0;
};

}  // namespace kreel::analyzer
