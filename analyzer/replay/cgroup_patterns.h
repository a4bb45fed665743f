#pragma once

#include <string>
#include <vector>

#include "format/model/cgroup.h"

namespace kreel::analyzer {

// The values of --cgroup. Each is a glob for a cgroup's path, for any part of it such as a systemd unit, for
// its container's name or id, or for its pod. It also matches the cgroups below that one.
class CgroupPatterns {
 public:
  void add(std::string_view text);
  bool empty() const { return patterns_.empty(); }
  // Not thread-safe, as it remembers its answers.
  bool match(const Cgroup& cgroup) const;

  bool operator==(const CgroupPatterns& other) const { return patterns_ == other.patterns_; }

 private:
  std::vector<std::string> patterns_;
  mutable std::vector<std::pair<uint64_t, bool>> answers_;  // indexed by the low bits of the cgroup's key
};

}  // namespace kreel::analyzer
