// Sums up parts of time by kind, and says who or what caused each.
#pragma once

#include "analyzer/models/time/rivals.h"

namespace kreel::analyzer {

struct TimeCause {
  TimeKind kind = TimeKind::unknown;
  std::vector<TimePart> parts;
  double time = 0;
  double error = 0;  // about two standard deviations
  double count = 0;
  bool is_estimated = false;
  bool is_inferred = false;       // its kind, or who caused it, does not follow from the trace for certain
  StackId stack = StackId::none;  // the one with most time

  // The rest is set by CauseFinder::explain.
  std::string by;
  const Account* blocker = nullptr;  // who held the lock, or ended the wait
  size_t other_holders = 0;
  std::optional<LockWait> lock;  // a typical look at that holder
};

// Largest first.
std::vector<TimeCause> sum_by_kind(std::span<const TimePart> parts);

// One step from a wait towards its root: what the task that was waited for mostly did meanwhile.
struct ChainLink {
  const Account* account = nullptr;
  TimeCause cause;
};

class CauseFinder {
 public:
  // For Replay::model.
  explicit CauseFinder(Replay& replay);

  TimeModel& model() const { return model_; }
  const Rivals& rivals() const { return rivals_; }

  void explain(TimeCause& cause) const;
  // Follows the blockers of an explained cause. It ends at a task that waited for no other, or that came
  // before.
  std::vector<ChainLink> chain(const TimeCause& cause) const;

 private:
  std::string hot_functions(const TimeCause& cause) const;
  std::string disk_of(TimeCause& cause, TimeRange range) const;
  std::string holder_of(TimeCause& cause, TimeRange range) const;
  std::string waker_of(TimeCause& cause) const;

  Replay& replay_;
  TimeModel& model_;
  const Rivals& rivals_;
};

// "hog (12) in batch.slice 80%, gzip (13) 15%". Threads of one name and cgroup are put together.
// The cgroup `usual` goes without saying.
std::string describe_users(const Tally<const Account*>& users, const Cgroup* usual = nullptr);
// "mysql.service (memory.high is 2.00 GiB)"
std::string describe(const CgroupLimit& limit);
// "sleeping in do_nanosleep", "running"
std::string describe_holder(const LockWait& wait, Replay& replay);
std::string_view to_string(thread_notes::Lock lock);

}  // namespace kreel::analyzer
