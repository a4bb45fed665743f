#pragma once

#include <map>
#include <mutex>

#include "format/model/cgroup.h"

namespace kreel {

// Owns the cgroups that the tasks of a trace point to, one object for each distinct cgroup. Thread-safe.
class CgroupPool {
 public:
  // Returns null once the pool has reached limits::kCgroupBytes.
  const Cgroup* intern(Cgroup cgroup);
  // Whether that has happened.
  bool is_full() const;
  bool empty() const;
  // The latest cgroup with this path. If the pool has none, the result has no container or pod.
  Cgroup at_path(std::string_view path) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Cgroup> by_key_;
  std::map<std::string_view, const Cgroup*> by_path_;
  size_t memory_ = 0;
};

}  // namespace kreel
