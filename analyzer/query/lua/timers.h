// A script's timers, on the trace's clock. runtime/timers.lua holds their callbacks.
#pragma once

#include <map>

#include "analyzer/query/lua/lua_state.h"
#include "format/base/time.h"

namespace kreel::analyzer {

class Timers {
 public:
  // Defines its native functions.
  explicit Timers(LuaState& lua);
  Timers(const Timers&) = delete;
  Timers& operator=(const Timers&) = delete;

  // The timers that have been set so far count from here.
  void start(Time start) { start_ = start; }
  Time now() const { return start_ + elapsed_; }

  // Advances the clock, and fires each timer that is due by then, with the clock at its due time.
  void reach(Time time) {
    const Duration target = elapsed(start_, time);
    if (target >= next_) fire_until(target);
    elapsed_ = std::max(elapsed_, target);
  }

 private:
  void fire_until(Duration target);

  LuaState& lua_;
  Time start_{};
  Duration elapsed_{};
  std::multimap<Duration, double> due_;  // each timer's due time and number
  Duration next_ = Duration::max();
};

}  // namespace kreel::analyzer
