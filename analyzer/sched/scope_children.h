// A recording that is aimed at some processes follows their children, which a replay knows by their forks. A
// trace that begins after those forks names the children in a setting.
#pragma once

#include <deque>
#include <map>

#include "format/model/trace_info.h"

namespace kreel {

class Replay;

inline constexpr std::string_view kScopeChildren = "scope.children";

// Those that the setting names.
std::vector<Pid> earlier_children(const TraceInfo& info);

class ScopeChildren {
 public:
  // Subscribes.
  explicit ScopeChildren(Replay& replay);
  ScopeChildren(const ScopeChildren&) = delete;
  ScopeChildren& operator=(const ScopeChildren&) = delete;

  // The setting for a trace that begins at `time`, which the replay has reached. Empty if it needs none.
  std::string setting_at(Time time) const;

 private:
  struct Child {
    Pid pid{};
    Time birth{};
    Time death = kEndOfTime;
    uint64_t threads = 0;  // 0 if unknown
  };

  void on_start(Pid pid, Tid tid, bool has_parent_in_scope, Time time);
  void on_exit(Pid pid, Time time);

  std::map<Pid, Child> living_;
  std::deque<Child> dead_;  // the latest
};

}  // namespace kreel
