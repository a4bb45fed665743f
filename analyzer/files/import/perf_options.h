// Facts that only perf's command line gives: the recording's filters, and some limits on its scope.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace kreel::analyzer::perf_data {

class PerfOptions {
 public:
  explicit PerfOptions(std::span<const std::string> command_line);

  // Returns the filter that this event was opened with. Call once for each event, in order, because an event
  // that was listed twice may have two different filters.
  std::string take_filter(const std::string& event_name, bool is_tracepoint);

  bool is_known = false;       // the command line is of `perf record`, or a wrapper of it
  bool all_cpus = false;       // -a
  bool names_tasks = false;    // -p, -t or -u
  bool names_user = false;     // -u
  bool names_threads = false;  // -t or -i
  bool is_controlled = false;
  std::optional<std::string> cpus;
  std::string cgroup;

 private:
  // One -e, and the filters that follow it.
  struct Selection {
    std::vector<std::string> patterns;
    std::string filter;
    std::set<std::string> taken;
  };

  void apply(char option, std::string_view value);

  std::vector<Selection> selections_{1};  // the first is for events that `perf sched` and others add
  size_t patterns_ = 0;
  size_t matching_steps_ = 0;
};

}  // namespace kreel::analyzer::perf_data
