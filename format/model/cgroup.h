#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kreel {

// A control group, with the names that people know it by.
class Cgroup {
 public:
  // The recorder cuts a path to this many bytes, and a reader cuts each of the three texts.
  static constexpr size_t kLongestText = 512;

  Cgroup(std::string_view path, std::string_view container, std::string_view pod);

  // From the root of its hierarchy: "/system.slice/nginx.service".
  const std::string& path() const { return path_; }
  // The container's name, or the start of its id. Empty outside a container.
  const std::string& container() const { return container_; }
  // "NAMESPACE/NAME" of a Kubernetes pod, or its uid. Empty outside a pod.
  const std::string& pod() const { return pod_; }
  // The innermost systemd service or scope in the path. May be empty.
  std::string_view unit() const;
  // The most familiar of these: "web/shop-7d9f/nginx", "nginx.service", or else the path.
  std::string name() const;

  // A hash of the three texts.
  uint64_t key() const { return key_; }
  size_t memory() const { return sizeof *this + path_.size() + container_.size() + pod_.size(); }

 private:
  std::string path_;
  std::string container_;
  std::string pod_;
  uint64_t key_;
};

// Whether `path` is the cgroup `ancestor`, or lies below it.
bool is_within_cgroup(std::string_view path, std::string_view ancestor);

// In TraceInfo::settings: the path of Scope::cgroup, in the form that tasks have it.
inline constexpr std::string_view kScopeCgroupSetting = "scope.cgroup_path";
// The counters of a cgroup are in the group that has this prefix and then its path.
inline constexpr std::string_view kCgroupCounterPrefix = "cgroup:";

}  // namespace kreel
