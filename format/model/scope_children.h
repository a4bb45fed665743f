// A recording of target processes also follows their children, which a replay identifies by their fork notes.
// A segment or a cut that begins after those forks lists the children in the setting "scope.children".
#pragma once

#include <deque>
#include <map>
#include <set>

#include "format/model/task.h"
#include "format/model/trace_info.h"

namespace kreel {

// The children that the setting lists.
std::vector<Pid> earlier_children(const TraceInfo& info);
void forget_earlier_children(TraceInfo& info);
// Whether there were too many children to list, so that a replay treats some as unrelated processes.
bool lacks_earlier_children(const TraceInfo& info);

class ScopeChildren {
 public:
  // Starts with the children that `info` lists. Tracks at most `most` living children.
  ScopeChildren(const TraceInfo& info, size_t most);

  // Call these for task_start and task_exit notes, in time order. `values` are the note's slots.
  void on_start(const Task& task, const uint64_t* values);
  void on_exit(const Task& task, Time time);
  // Whether `pid` is a target process or a living child of one.
  bool includes(Pid pid) const {
    return living_.contains(pid) || pids_.contains(pid) || tids_.contains(Tid{raw(pid)});
  }

  // Lists in `info` the children that had not exited before `time`, and notes if some may be missing.
  void store_in_settings(TraceInfo& info, Time time) const;

 private:
  size_t most_;
  std::set<Pid> pids_;
  std::set<Tid> tids_;
  std::map<Pid, uint64_t> living_;         // the value is the number of threads, or 0 if unknown
  std::deque<std::pair<Pid, Time>> dead_;  // the most recent exits
  Time omitted_until_ = Time::min();       // an untracked child may have lived until this time
};

}  // namespace kreel
