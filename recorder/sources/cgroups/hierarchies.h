// The kernel's cgroup hierarchies. Version 2 has one, and version 1 has one for each controller.
#pragma once

#include <string>
#include <string_view>

namespace kreel::recorder {

// Where each hierarchy is mounted; empty if it is not.
struct CgroupMounts {
  std::string unified;
  std::string cpu, cpuacct, memory, blkio;  // of version 1

  static CgroupMounts find();
};

// A trace gives each task one cgroup. This picks it from the text of the task's file `cgroup` in /proc, and
// returns "" if there is none.
//
// With version 1, the hierarchies that set limits are preferred. But one is passed over if another has a
// cgroup below its own, as when systemd leaves all services in the CPU controller's /system.slice. If
// `for_perf` is set, the hierarchy that -G uses comes first.
std::string choose_cgroup(std::string_view text, bool for_perf = false);

// That text, with the path in one hierarchy replaced or added.
std::string with_cgroup(std::string_view text, uint64_t hierarchy, std::string_view path);

}  // namespace kreel::recorder
