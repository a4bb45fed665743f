#pragma once

#include <array>
#include <deque>

#include "format/base/time.h"
#include "format/recording/presets/preset.h"

namespace kreel::recorder {

// The CPU time that a recording took during some period, in seconds.
struct Spent {
  double kernel = 0;
  double recorder = 0;
  // Parts of `kernel`, by EventUse: on all CPUs together, and on the one that paid most.
  std::array<double, kEventUses> by_use{};
  std::array<double, kEventUses> on_one_cpu{};

  double total() const { return kernel + recorder; }
  Spent& operator+=(const Spent& more);
};

// What was spent during the last ten seconds.
class Spending {
 public:
  static constexpr std::chrono::seconds kWindow{10};

  void add(Time now, const Spent& spent);
  // The sum of what was added in (begin, end], to within a tenth of a second.
  Spent between(Time begin, Time end) const;

 private:
  std::deque<std::pair<Time, Spent>> buckets_;  // each with the time of its first addition
};

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace kreel::recorder
