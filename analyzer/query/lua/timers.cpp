#include "analyzer/query/lua/timers.h"

#include <cmath>

#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {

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
  // A tiny trace can claim to last any length of time, so limit the timer calls between two events.
  constexpr uint64_t kMostInARow = 10'000'000;
  for (uint64_t fired = 0; target >= next_; ++fired) {
    if (fired == kMostInARow) {
      throw Error("timers reached the limit of " + format_count(kMostInARow) +
                  " calls between two events; use longer delays, or choose a part with --from and --to");
    }
    const auto timer = due_.extract(due_.begin());
    elapsed_ = timer.key();
    next_ = due_.empty() ? Duration::max() : due_.begin()->first;
    lua_.call("fire_timer", timer.mapped());
  }
}

}  // namespace kreel::analyzer
