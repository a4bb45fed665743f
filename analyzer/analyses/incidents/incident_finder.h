#pragma once

#include "analyzer/analyses/incidents/fork_storms.h"
#include "analyzer/analyses/incidents/oom_kills.h"
#include "analyzer/analyses/incidents/packet_loss.h"
#include "analyzer/analyses/incidents/softirqs_off.h"

namespace kreel::analyzer {

// Names the causes of stalls, from the model of time and from the counters. It gives one finding for each
// victim, and `diagnose` puts those of one incident together.
class IncidentFinder {
 public:
  explicit IncidentFinder(Replay& replay);

  // For the selected time from `begin` on, as far as it has been replayed.
  std::vector<Finding> findings(Time begin);
  // Whether the task has a low priority, so that it is meant to wait for a CPU.
  bool is_batch_work(Tid tid) const;
  const TimeModel& model() const { return finder_.model(); }
  // What the trace cannot show.
  std::vector<std::string> limits() const;

 private:
  const CauseFinder& finder_;
  ForkStorms forks_;
  SoftirqsOff softirqs_;
  OomKills kills_;
  PacketLoss packets_;
};

}  // namespace kreel::analyzer
