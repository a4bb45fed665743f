// Writes a script's pictures as SVG files. (In shark, the same calls upload the data to a server.)
#pragma once

#include "analyzer/query/lua/callchains.h"
#include "analyzer/query/lua/lua_state.h"
#include "analyzer/query/lua/script.h"

namespace kreel::analyzer {

class PictureFiles {
 public:
  // Defines its native functions.
  PictureFiles(LuaState& lua, const ScriptOptions& options);
  PictureFiles(const PictureFiles&) = delete;
  PictureFiles& operator=(const PictureFiles&) = delete;

  // Pictures can be drawn only between start() and stop().
  void start(const Replay& replay, Callchains& callchains);
  void stop() { replay_ = nullptr; }
  // Gaps must be added in order of start time.
  void add_gap(const Gap& gap);

 private:
  std::string draw_flame_graph(lua_State* lua);
  std::string draw_heat_map(lua_State* lua) const;
  // Returns the path.
  std::string write(std::string_view name, std::string_view svg) const;

  const ScriptOptions& options_;
  const Replay* replay_ = nullptr;
  Callchains* callchains_ = nullptr;
  std::vector<TimeRange> gaps_;
};

}  // namespace kreel::analyzer
