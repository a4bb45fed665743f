// A recording that is aimed at some processes follows their children, which a replay knows by their forks. A
// segment or a cut that begins after those forks names the children in a setting.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "format/model/task.h"
#include "format/model/trace_info.h"

namespace kreel {

// Those that the setting names.
std::vector<Pid> earlier_children(const TraceInfo& info);
void forget_earlier_children(TraceInfo& info);
// Whether there were too many to name, so that a replay takes some for bystanders.
bool lacks_earlier_children(const TraceInfo& info);

class ScopeChildren {
 public:
  // It starts from those that `info` names, and takes no more while `most` are alive.
  ScopeChildren(const TraceInfo& info, size_t most);

  // The notes of tasks, in time order. `values` are the note's.
  void on_start(const Task& task, const uint64_t* values);
  void on_exit(const Task& task, Time time);
  // Whether it is one of the processes aimed at, or a living child.
  bool includes(Pid pid) const {
    return living_.contains(pid) || pids_.contains(pid) || tids_.contains(Tid{raw(pid)});
  }

  // Sets the setting to those that had not ended before `time`, and says so if it may lack some.
  void state_in(TraceInfo& info, Time time) const;

 private:
  size_t most_;
  std::set<Pid> pids_;
  std::set<Tid> tids_;
  std::map<Pid, uint64_t> living_;         // with the number of their threads, or 0 if that is unknown
  std::deque<std::pair<Pid, Time>> dead_;  // the latest
  Time omitted_until_ = Time::min();       // a child that is in neither may have lived until then
};

}  // namespace kreel
