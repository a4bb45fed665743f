// Passes the BPF maps of a trace to runtime/bpf.lua.
#pragma once

#include <set>

#include "analyzer/models/bpf_maps/bpf_maps.h"
#include "analyzer/query/lua/lua_state.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

class MapBridge {
 public:
  // Defines its native functions.
  explicit MapBridge(LuaState& lua);
  MapBridge(const MapBridge&) = delete;
  MapBridge& operator=(const MapBridge&) = delete;

  // Subscribes to the replay. `reach` is called with the time of each reading, before the script sees it.
  // Throws Error if the script has already named a map and the trace has no maps.
  void start(Replay& replay, const std::function<void(Time)>& reach);
  // Call after the replay. Throws Error if the script named a map that is not in the trace.
  void check_names() const;
  Warnings warnings() const;

 private:
  int read(lua_State* lua);

  LuaState& lua_;
  bool is_wanted_ = false;
  std::optional<BpfMaps> maps_;
  std::string why_no_maps_;                   // empty unless it is known that there are none
  std::map<std::string, std::string> named_;  // each map's name, and the script line that named it
  std::set<std::string> cut_short_;
};

}  // namespace kreel::analyzer
