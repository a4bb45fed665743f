// Facts about the machine that the recorder runs on.
#pragma once

#include "format/model/trace_info.h"

namespace kreel::recorder {

std::vector<Cpu> online_cpus();
// The CPUs that are online, or could be brought online.
std::vector<Cpu> present_cpus();
// 0 while the CPU is offline, and a new number each time that it comes back.
// Pass the previous result as `known`. If the CPU has changed since, the call may wait for it to start.
uint64_t cpu_generation(Cpu cpu, uint64_t known = 0);

// The inode of the recorder's pid namespace; 0 for the initial one.
uint64_t pid_namespace();
// False if /proc is missing, or shows the ids of another pid namespace.
bool proc_shows_our_pids();

// Measures how often the other tasks of the machine switch, from its construction on.
class SwitchRate {
 public:
  SwitchRate();
  double per_second() const;

 private:
  Time began_;
  double switches_;
};

// Raises the soft limits on open files and locked memory to the hard limits.
void raise_limits();

// Grows the kernel's table of this process's open files now, to hold `count` more. Growing it waits for every
// CPU, and no thread can open a file meanwhile. So it must not happen while a CPU is locked up.
void reserve_descriptors(size_t count);

std::string kernel_release();
std::string architecture();

// A TraceInfo with the fields that do not depend on the command line. The start time is not set.
TraceInfo describe_host();

}  // namespace kreel::recorder
