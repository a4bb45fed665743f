#include "recorder/sources/cgroups/hierarchies.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "format/base/strings.h"
#include "format/model/cgroup.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

// "4:cpu,cpuacct:/docker/1a2b", or "0::/init.scope" for version 2.
struct Membership {
  std::string_view hierarchy, controllers, path;
};

std::vector<Membership> parse_memberships(std::string_view text) {
  std::vector<Membership> all;
  for (const std::string_view line : split(text, '\n')) {
    const size_t first = line.find(':'), second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    all.push_back(
        {line.substr(0, first), line.substr(first + 1, second - first - 1), line.substr(second + 1)});
  }
  return all;
}

size_t rank_of(const Membership& membership, bool for_perf) {
  constexpr std::array<std::string_view, 5> kOrder{"cpu", "memory", "blkio", "cpuacct", "name=systemd"};
  if (membership.hierarchy == "0") return for_perf ? 1 : 2 + kOrder.size();
  size_t rank = 3 + kOrder.size();
  for (const std::string_view controller : split(membership.controllers, ',')) {
    if (for_perf && controller == "perf_event") return 0;
    if (const auto* found = std::ranges::find(kOrder, controller); found != kOrder.end())
      rank = std::min(rank, 2 + static_cast<size_t>(found - kOrder.begin()));
  }
  return rank;
}

}  // namespace

CgroupMounts CgroupMounts::find() {
  const auto first = [](std::string_view type, std::string_view option) {
    const std::vector<std::string> places = find_mounts(type, option);
    return places.empty() ? "" : places.front();
  };
  return {first("cgroup2", ""), first("cgroup", "cpu"), first("cgroup", "cpuacct"), first("cgroup", "memory"),
          first("cgroup", "blkio")};
}

std::string choose_cgroup(std::string_view text, bool for_perf) {
  std::vector<Membership> all = parse_memberships(text);
  std::ranges::stable_sort(all, {}, [&](const Membership& one) { return rank_of(one, for_perf); });
  std::string_view path;
  for (const Membership& one : all) {
    if (path.empty() || is_within_cgroup(one.path, path)) path = one.path;
  }
  // The kernel adds this for a task that has exited, once its cgroup is removed.
  constexpr std::string_view kDeleted = " (deleted)";
  if (path.ends_with(kDeleted)) path.remove_suffix(kDeleted.size());
  if (path.size() > Cgroup::kLongestText)
    path = path.substr(0, std::max<size_t>(path.rfind('/', Cgroup::kLongestText), 1));
  return std::string(path);
}

std::string with_cgroup(std::string_view text, uint64_t hierarchy, std::string_view path) {
  const std::string number = std::to_string(hierarchy);
  std::string result;
  std::string_view controllers;
  for (const Membership& one : parse_memberships(text)) {
    if (one.hierarchy == number) controllers = one.controllers;
    if (one.hierarchy != number)
      result += fmt::format("{}:{}:{}\n", one.hierarchy, one.controllers, one.path);
  }
  return result + fmt::format("{}:{}:{}\n", number, controllers, path);
}

}  // namespace kreel::recorder
