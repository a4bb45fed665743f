// Which results the user asked for: --from, --to, --cpu, --pid, --comm and --cgroup. A selection chooses
// among results. It must never hide the frees, wakeups or completions that they pair with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/replay/cgroup_patterns.h"
#include "format/base/options.h"
#include "format/model/event.h"

namespace kreel {
class TraceReader;
}

namespace kreel::analyzer {

// An empty member restricts nothing.
struct Selection {
  TimeRange range;
  std::vector<Cpu> cpus;           // sorted
  std::vector<Pid> pids;           // a process, or one thread
  std::vector<std::string> comms;  // globs
  CgroupPatterns cgroups;
  bool is_by_clock = false;  // --from or --to was given as a clock time

  bool restricts_only_time() const { return cpus.empty() && !restricts_tasks(); }
  bool restricts_tasks() const { return !pids.empty() || !comms.empty() || !cgroups.empty(); }
  bool has_cpu(Cpu cpu) const { return cpus.empty() || lists(cpu); }
  bool has_task(const Task& task) const { return !restricts_tasks() || lists(task); }
  bool has(const Event& event) const {
    return range.contains(event.time) && has_cpu(event.cpu) && has_task(*event.task);
  }
  bool operator==(const Selection&) const = default;

 private:
  bool lists(Cpu cpu) const;
  bool lists(const Task& task) const;
};

// The options as typed. Times cannot be resolved until the trace is open.
class SelectionOptions {
 public:
  void declare(Options& options);
  // Throws UsageError.
  Selection resolve(const TraceReader& trace) const;
  // The same, and a recording of several files keeps only those that have the selected time.
  Selection apply(TraceReader& trace) const;
  bool has_times() const { return from_ || to_; }
  // As if --from and --to had been given.
  void set_times(std::optional<std::string> from, std::optional<std::string> to) {
    from_ = std::move(from);
    to_ = std::move(to);
  }

 private:
  std::optional<std::string> from_, to_;
  Selection selection_;
};

bool is_wall_time(std::string_view text);
// A time from the trace's start ("1.5s") or end ("-10m"), or on the recorded machine's clock ("14:05:09").
// Throws UsageError.
Time parse_trace_time(const TraceReader& trace, std::string_view text);

}  // namespace kreel::analyzer
