#include "analyzer/replay/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "analyzer/results/calendar.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/file/read/joined_files.h"

namespace kreel::analyzer {
namespace {

bool is_relative(std::string_view text) { return trim(text).starts_with('+'); }

bool is_from_end(std::string_view text) { return trim(text).starts_with('-'); }

Duration parse_offset(std::string_view text) {
  return parse_duration(trim(text).substr(is_relative(text) || is_from_end(text) ? 1 : 0));
}

// A folder may hold several days, and a time of day is taken on the one that has it.
Time place_in_files(const TraceReader& trace, std::string_view text) {
  using namespace std::chrono_literals;
  constexpr int kMostDaysOfFile = 400;
  const WallClock& clock = trace.info().wall_clock;
  std::set<Time> found;
  for (const JoinedFile& file : trace.joined()->files()) {
    for (int day = 0; day < kMostDaysOfFile && file.first + day * 24h <= file.last; ++day) {
      const Time time = parse_wall_time(clock, text, file.first + day * 24h + 12h);
      if (time >= file.first && time <= file.last) found.insert(time);
    }
  }
  if (found.size() > 1) {
    throw UsageError(
        fmt::format("{} has {} on {} days; add the date, as in '{}'", trace.name(), trim(text), found.size(),
                    format_wall_time(clock, *found.rbegin()).substr(0, sizeof "2026-03-01 14:05:09" - 1)));
  }
  return found.empty() ? parse_wall_time(clock, text, trace.status().end - 11h) : *found.begin();
}

// The result may be negative. A time of day is taken on the day that puts it nearest to `near`, if that is
// given.
Time place(const TraceReader& trace, std::string_view text, std::optional<Time> near = {}) {
  const TraceStatus& status = trace.status();
  if (is_wall_time(text)) {
    if (trace.joined() != nullptr && !near) return place_in_files(trace, text);
    return parse_wall_time(trace.info().wall_clock, text,
                           near.value_or(status.begin + (status.end - status.begin) / 2));
  }
  if (!is_from_end(text)) return std::min(status.begin + parse_offset(text), kEndOfTime);
  if (!trace.is_file())
    throw UsageError(
        fmt::format("'{}' counts from the end, which is not known yet in {}; save the trace in a file", text,
                    trace.name()));
  return status.end - parse_offset(text);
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
  options.value("--from", "TIME",
                "Start at this time in the trace (1.5s), before its end (-10m), or clock time (14:05:09)",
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
  if (to_)
    range.end =
        place(trace, *to_, from_ && trace.joined() != nullptr ? std::optional(range.begin) : std::nullopt);
  if (from_ && to_ && is_relative(*to_)) range.end = std::min(range.begin + parse_offset(*to_), kEndOfTime);
  if (from_ && to_ && range.begin >= range.end && range.begin < kEndOfTime)
    throw UsageError("--from " + *from_ + " is not before --to " + *to_);
  range = {std::max(range.begin, Time{}), std::max(range.end, Time{})};
  selection.is_by_clock = is_wall_time(from_.value_or("")) || is_wall_time(to_.value_or(""));
  return selection;
}

Selection SelectionOptions::apply(TraceReader& trace) const {
  Selection selection = resolve(trace);
  if (trace.joined() != nullptr) trace = {trace.joined()->within(selection.range), trace.name()};
  return selection;
}

bool is_wall_time(std::string_view text) { return text.find(':') != std::string_view::npos; }

Time parse_trace_time(const TraceReader& trace, std::string_view text) {
  return std::max(place(trace, text), Time{});
}

}  // namespace kreel::analyzer
