#include "analyzer/replay/cgroup_patterns.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// People copy a path from /sys/fs/cgroup, or a line from /proc/PID/cgroup, as often as they type a name.
std::string_view without_mount(std::string_view text) {
  constexpr std::string_view kMount = "/sys/fs/cgroup";
  if (const size_t colon = text.find(":/"); colon != std::string_view::npos && text.find('/') > colon)
    return text.substr(colon + 1);
  if (!is_within_cgroup(text, kMount)) return text;
  text.remove_prefix(kMount.size());
  for (const std::string_view hierarchy : {"/unified", "/systemd", "/cpu", "/cpuacct", "/cpu,cpuacct",
                                           "/memory", "/blkio", "/pids", "/perf_event"}) {
    if (is_within_cgroup(text, hierarchy)) return text.substr(hierarchy.size());
  }
  return text;
}

bool matches_cgroup(const std::string& pattern, const Cgroup& cgroup) {
  constexpr size_t kShortestId = 8;
  // systemd puts backslashes into names.
  const auto matches = [](const std::string& glob, const std::string& text) {
    return ::fnmatch(glob.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
  };
  const std::string path = cgroup.path() + "/";
  if (pattern.empty() || pattern.starts_with('/')) return matches(pattern + "/*", path);
  if (matches("*/" + pattern + "/*", path) || matches("*/" + pattern + ".service/*", path)) return true;
  if (cgroup.container().empty() && cgroup.pod().empty()) return false;
  const bool is_id =
      pattern.size() >= kShortestId && pattern.find_first_not_of("0123456789abcdef") == std::string::npos;
  return matches("*/" + pattern + "/*", "/" + cgroup.name() + "/") ||
         (is_id && matches("*[-/:]" + pattern + "*", path));
}

}  // namespace

void CgroupPatterns::add(std::string_view text) {
  if (trim(text).empty())
    throw UsageError("it needs a cgroup's path, or the name of a unit, container or pod");
  text = without_mount(trim(text));
  while (text.ends_with('/')) text.remove_suffix(1);
  patterns_.emplace_back(text);
  answers_.clear();
}

bool CgroupPatterns::match(const Cgroup& cgroup) const {
  constexpr size_t kAnswers = 1024;
  answers_.resize(kAnswers);
  auto& [key, answer] = answers_[cgroup.key() % kAnswers];
  if (std::exchange(key, cgroup.key()) != cgroup.key())
    answer =
        std::ranges::any_of(patterns_, [&](const std::string& one) { return matches_cgroup(one, cgroup); });
  return answer;
}

}  // namespace kreel::analyzer
