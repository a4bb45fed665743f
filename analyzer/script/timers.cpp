#include "analyzer/script/timers.h"

#include <cmath>

namespace kreel {

Timers::Timers(LuaState& lua) : lua_(lua) {
  lua.define("schedule", [this](lua_State* state) {
    constexpr auto kLongest = static_cast<double>(to_ns(kEndOfTime)) / 2;
    const Duration due = elapsed_ + Duration{std::llround(std::min(lua_tonumber(state, 2) * 1e6, kLongest))};
    due_.emplace(due, lua_tonumber(state, 1));
    next_ = std::min(next_, due);
    return 0;
  });
}

void Timers::fire_until(Duration target) {
  while (target >= next_) {
    const auto timer = due_.extract(due_.begin());
    elapsed_ = timer.key();
    next_ = due_.empty() ? Duration::max() : due_.begin()->first;
    lua_.call("fire_timer", timer.mapped());
  }
}

}  // namespace kreel
