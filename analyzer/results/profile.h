// A profile: weights by call stack, with their unit. Flame graphs and profile tables are drawn from this.
#pragma once

#include <optional>

#include "analyzer/results/flame_tree.h"
#include "analyzer/results/warning.h"
#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel::analyzer {

enum class WeightUnit : uint8_t { samples, events, objects, count, bytes, nanoseconds };

std::string_view to_string(WeightUnit unit);

// A second in which a CPU was busier than the user's threshold.
struct BusySecond {
  Time start{};
  Cpu cpu{};
  double percent = 0;
};

struct Profile {
  std::string title;  // "On-CPU time"
  WeightUnit unit = WeightUnit::count;
  std::optional<Duration> sample_period;  // the time that each sample stands for, for timer samples
  std::string counted;      // for the unit `count`, the plural of what is counted: "cycles"; may be empty
  bool is_grouped = false;  // the root's children are groups
  FlameTree tree;
  uint64_t idle_samples = 0;  // left out
  std::vector<BusySecond> busy_seconds;
  Warnings warnings;
  // For a comparison: each node's total in the earlier profile, and what one unit of that stands for here.
  std::vector<uint64_t> baseline;
  double baseline_scale = 1;

  // "1.20 s", "300 samples, 3.03 s"
  std::string describe(uint64_t weight) const;
  double percent(uint64_t weight) const;
};

}  // namespace kreel::analyzer
