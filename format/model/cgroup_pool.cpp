#include "format/model/cgroup_pool.h"

#include "format/base/limits.h"

namespace kreel {

const Cgroup* CgroupPool::intern(Cgroup cgroup) {
  const std::scoped_lock lock(mutex_);
  const uint64_t key = cgroup.key();
  if (const auto known = by_key_.find(key); known != by_key_.end()) return &known->second;
  if (memory_ >= limits::kCgroupBytes) return nullptr;
  constexpr size_t kNodeBytes = 128;
  memory_ += cgroup.memory() + kNodeBytes;
  const Cgroup* added = &by_key_.emplace(key, std::move(cgroup)).first->second;
  return by_path_[added->path()] = added;
}

bool CgroupPool::empty() const {
  const std::scoped_lock lock(mutex_);
  return by_key_.empty();
}

Cgroup CgroupPool::at_path(std::string_view path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? *found->second : Cgroup(path, "", "");
}

bool CgroupPool::is_full() const {
  const std::scoped_lock lock(mutex_);
  return memory_ >= limits::kCgroupBytes;
}

}  // namespace kreel
