// What was recorded, where and how. Fixed when recording starts, and repeated in every segment.
#pragma once

#include <string>
#include <vector>

#include "format/base/time.h"
#include "format/model/event_type.h"

namespace kreel {

// Relates the trace's clock to the date and time of day.
struct WallClock {
  Time time{};
  int64_t unix_ns = 0;  // CLOCK_REALTIME at `time`; 0 if unknown
  int32_t utc_offset_seconds = 0;
  std::string zone;  // "CET"

  bool operator==(const WallClock&) const = default;
};

// Which CPUs and tasks were recorded, except for `whole_machine` types. An empty member means no restriction.
struct Scope {
  std::vector<Cpu> cpus;
  std::vector<Pid> pids;  // with their threads and later children; a command's pid is here
  std::vector<Tid> tids;
  std::string cgroup;

  bool all_tasks() const { return pids.empty() && tids.empty() && cgroup.empty(); }
  bool operator==(const Scope&) const = default;
};

struct TraceInfo {
  std::string writer;  // "kreel-record 1.0.0"
  std::string host;
  std::string kernel_release;
  std::string architecture;  // as uname gives it
  std::string clock = "monotonic";
  std::vector<std::string> command_line;  // the recorder's own
  std::vector<std::string> presets;

  Time start{};
  WallClock wall_clock;
  std::vector<Cpu> cpus;  // online at the start
  Scope scope;

  // The inode number of the pid namespace that Task ids are in, or 0 for the initial namespace. Pids in
  // tracepoint fields are always those of the initial namespace.
  uint64_t pid_namespace = 0;
  // The recorder's own process, whose events are left out.
  Pid recorder_pid = Pid::unknown;

  // Facts that analyses need: sysctls by their names ("kernel.watchdog_thresh"), and what presets chose.
  Properties settings;

  std::vector<EventType> types;

  // Gives the type its id.
  TypeId add_type(EventType type);
  const EventType& type(TypeId id) const { return types[raw(id)]; }
  std::vector<const EventType*> types_named(std::string_view name) const;

  // Whether the type was recorded for every task, and on the given CPU.
  bool sees_all_tasks(const EventType& type) const { return type.whole_machine || scope.all_tasks(); }
  bool sees_cpu(const EventType& type, Cpu cpu) const;
  bool sees_all_cpus(const EventType& type) const;

  bool operator==(const TraceInfo&) const = default;
};

}  // namespace kreel
