// The files in runtime/, embedded when kreel is built.
#pragma once

#include <string_view>
#include <vector>

namespace kreel::analyzer {

struct LuaModule {
  std::string_view name;
  std::string_view text;
};

// In the order of loading.
std::vector<LuaModule> lua_modules();

}  // namespace kreel::analyzer
