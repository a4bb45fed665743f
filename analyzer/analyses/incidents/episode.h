// An episode is a stretch of time in which one thread lost a large share of its time in one way. Private to
// this folder.
#pragma once

#include "analyzer/models/time/causes.h"
#include "analyzer/results/finding.h"

namespace kreel::analyzer {

// What every check for an incident may look at.
struct Scene {
  const CauseFinder& finder;
  TimeRange window;

  TimeModel& model() const { return finder.model(); }
  Replay& replay() const { return model().replay(); }
  const CounterHistory& counters() const { return model().counters(); }
  // The least time that is worth a finding: a second, or a quarter of a shorter selection.
  Duration least_harm() const;
  // How many times as long the recorded machine takes for kernel code as a current server; at least 1.
  double slowness() const;
  // "--from", "1.5s", "--to", "7s"
  std::vector<std::string> options_for(TimeRange range) const;
};

struct Episode {
  const Account* victim = nullptr;
  TimeRange range;
  TimeCause cause;

  double share() const { return cause.time / nanoseconds_in(range); }
  double mean_wait_ns() const { return cause.time / std::max(cause.count, 1.0); }
};

// The episodes of the selected threads, explained, the worst first.
std::vector<Episode> find_episodes(const Scene& scene);

// "mysqld (812) lost 5.10 s of 6.00 s " and then `reason`.
Finding finding_for(const Scene& scene, const Episode& episode, FindingKind kind, const std::string& reason,
                    std::string resource, std::string advice);
// For an incident of the whole machine.
Finding finding_for(const Scene& scene, TimeRange range, FindingKind kind, std::string summary,
                    std::string advice, const std::string& counter);

// Each judges the episodes of its own kinds, and gives nothing for one that a healthy machine has too.
std::optional<Finding> judge_cpu(const Scene& scene, const Episode& episode);
std::optional<Finding> judge_memory(const Scene& scene, const Episode& episode);
std::optional<Finding> judge_storage(const Scene& scene, const Episode& episode);
std::optional<Finding> judge_lock(const Scene& scene, const Episode& episode);

// These look at the whole machine.
void find_interrupt_storms(const Scene& scene, std::vector<Finding>& findings);
void find_steal(const Scene& scene, std::vector<Finding>& findings);
void find_stuck_disks(const Scene& scene, std::vector<Finding>& findings);
void find_deadlocks(const Scene& scene, std::vector<Finding>& findings);
void find_listen_overflows(const Scene& scene, std::vector<Finding>& findings);

}  // namespace kreel::analyzer
