// What only perf's command line says about a recording: its filters, and some ways to narrow its scope.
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

  // The filter that an event of this name was opened with. Ask once for each event, in their order: one that
  // was named twice may have two.
  std::string take_filter(const std::string& event_name, bool is_tracepoint);

  bool is_known = false;       // it is that of `perf record`, or of a command that runs it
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

  std::vector<Selection> selections_{1};  // the first is what a command such as `perf sched record` adds
  size_t patterns_ = 0;
  size_t matching_steps_ = 0;
};

}  // namespace kreel::analyzer::perf_data
