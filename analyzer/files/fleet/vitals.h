// A few figures from the counters that are comparable between hosts, to find hosts that stand out.
#pragma once

#include <array>

#include "analyzer/models/system_counters/counter_series.h"

namespace kreel::analyzer {

// A ratio whose parts add up over a host's traces.
struct Vital {
  double amount = 0;
  double base = 0;
};

struct VitalKind {
  std::string_view name;
  std::string_view unit;
  double least = 0;  // a host stands out only if it exceeds the usual value by this much
};

inline constexpr auto kVitalKinds = std::to_array<VitalKind>({{"CPU use", "percent", 30},
                                                              {"CPU time in the kernel", "percent", 20},
                                                              {"steal time", "percent", 5},
                                                              {"CPU pressure", "percent", 20},
                                                              {"memory pressure", "percent", 5},
                                                              {"I/O pressure", "percent", 10},
                                                              {"memory use", "percent", 30},
                                                              {"unreclaimable slab memory", "percent", 10},
                                                              {"disk latency", "ms", 5},
                                                              {"retransmitted segments", "percent", 1}});

using Vitals = std::array<Vital, kVitalKinds.size()>;

class VitalsMeter {
 public:
  explicit VitalsMeter(Replay& replay);
  // After the replay. One that the trace lacks has no base.
  Vitals vitals() const;

 private:
  double cpus_;
  CounterCollector counters_;
};

}  // namespace kreel::analyzer
