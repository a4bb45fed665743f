#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>
#include <mutex>

#include "recorder/sources/allowance.h"
#include "recorder/sources/cgroups/hierarchies.h"
#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// Samples the counters of the cgroups that are active, within a share of one CPU.
//
// A cgroup whose tasks were seen to run is read in the next round, and any other in every tenth. A sample is
// stored if the cgroup is busy or has hit a limit, and otherwise only in every tenth round, and only if it
// differs.
class CgroupCounters {
 public:
  static constexpr size_t kMostCgroups = 2048;

  struct Options {
    CgroupMounts mounts;
    std::string top;  // the cgroups below this one are found without note_active; "" for none
    Allowance share;
    Duration interval{};
  };

  explicit CgroupCounters(Options options);

  // From any thread. It also covers the ancestors, whose limits apply too.
  void note_active(const std::string& path);
  // For CounterSource::read_groups.
  std::vector<CounterSample> read(bool all);

 private:
  struct Known {
    Time read{};
    Time listed{};
    Time stored{};
    uint64_t stored_hash = 0;
    int64_t used_ns = 0;
    int64_t pressure_ns = 0;
    int64_t trouble = 0;  // the sum of the counters that grow at a limit
    int64_t noted_in_round = 0;
    bool is_active = false;
  };
  using Table = std::map<std::string, Known>;

  Known* find_or_add(const std::string& path);
  void take_active();
  void find_children(const std::string& path);
  // Returns false if the cgroup has gone.
  bool visit(const std::string& path, Known& known, bool all, std::vector<CounterSample>& samples);

  const Options options_;
  std::mutex mutex_;  // for `noted_`
  absl::flat_hash_set<std::string> noted_;
  Table table_;
  uint64_t omitted_ = 0;
  int64_t round_ = 0;
  Duration credit_{};
};

}  // namespace kreel::recorder
