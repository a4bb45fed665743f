#include "analyzer/replay/selection.h"

#include <fnmatch.h>

#include <algorithm>

#include "analyzer/results/calendar.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer {
namespace {

bool is_relative(std::string_view text) { return trim(text).starts_with('+'); }

Duration parse_offset(std::string_view text) {
  return parse_duration(trim(text).substr(is_relative(text) ? 1 : 0));
}

// The result for a clock time may be negative.
Time place(const TraceReader& trace, std::string_view text) {
  const TraceStatus& status = trace.status();
  if (!is_wall_time(text)) return std::min(status.begin + parse_offset(text), kEndOfTime);
  return parse_wall_time(trace.info().wall_clock, text, status.begin + (status.end - status.begin) / 2);
}

// Refuses a malformed duration before any file is opened.
Options::Setter store_time(std::optional<std::string>& target) {
  return [&target](std::string_view text) {
    if (!is_wall_time(text)) parse_offset(text);
    target = text;
  };
}

}  // namespace

bool Selection::lists(Cpu cpu) const { return cpu == Cpu::none || std::ranges::binary_search(cpus, cpu); }

bool Selection::lists(const Task& task) const {
  const auto is_pid = [&](Pid pid) { return pid == task.pid || raw(pid) == raw(task.tid); };
  // A Comm is cut to 15 bytes, as the kernel cuts names, and its view is null-terminated.
  const auto is_name = [&](const std::string& name) {
    return Comm(name) == task.comm || ::fnmatch(name.c_str(), task.comm.view().data(), 0) == 0;
  };
  return (pids.empty() || std::ranges::any_of(pids, is_pid)) &&
         (comms.empty() || std::ranges::any_of(comms, is_name)) &&
         (cgroups.empty() || (task.cgroup != nullptr && cgroups.match(*task.cgroup)));
}

void SelectionOptions::declare(Options& options) {
  options.group("Selection");
  options.value("--from", "TIME", "Start at this time in the trace (1.5s) or clock time (14:05:09)",
                store_time(from_));
  options.value("--to", "TIME", "End at this time; +300ms counts from --from", store_time(to_));
  options.value("--cpu", "CPUS", "Only these CPUs, such as 0-3,8", [this](std::string_view text) {
    for (const Cpu cpu : parse_cpu_list(text)) selection_.cpus.push_back(cpu);
    std::ranges::sort(selection_.cpus);
  });
  options.value("--pid", "PID[,PID]", "Only these processes or threads", [this](std::string_view text) {
    for (const Pid pid : parse_pid_list(text)) selection_.pids.push_back(pid);
  });
  options.value("--comm", "GLOB[,GLOB]", "Only tasks with these names", [this](std::string_view text) {
    selection_.comms.emplace_back(text);  // a name may itself hold a comma
    if (text.find(',') == std::string_view::npos) return;
    for (const std::string_view name : split(text, ',')) selection_.comms.emplace_back(trim(name));
  });
  options.value("--cgroup", "CGROUP",
                "Only tasks in or below these cgroups, systemd units, containers or pods",
                [this](std::string_view text) {
                  selection_.cgroups.add(text);  // a path may itself hold a comma
                  if (text.find(',') == std::string_view::npos) return;
                  for (const std::string_view name : split(text, ',')) selection_.cgroups.add(name);
                });
}

Selection SelectionOptions::resolve(const TraceReader& trace) const {
  Selection selection = selection_;
  TimeRange& range = selection.range;
  if (from_) range.begin = place(trace, *from_);
  if (to_) range.end = place(trace, *to_);
  if (from_ && to_ && is_relative(*to_)) range.end = std::min(range.begin + parse_offset(*to_), kEndOfTime);
  if (from_ && to_ && range.begin >= range.end && range.begin < kEndOfTime)
    throw UsageError("--from " + *from_ + " is not before --to " + *to_);
  range = {std::max(range.begin, Time{}), std::max(range.end, Time{})};
  selection.is_by_clock = is_wall_time(from_.value_or("")) || is_wall_time(to_.value_or(""));
  return selection;
}

bool is_wall_time(std::string_view text) { return text.find(':') != std::string_view::npos; }

Time parse_trace_time(const TraceReader& trace, std::string_view text) {
  return std::max(place(trace, text), Time{});
}

}  // namespace kreel::analyzer
