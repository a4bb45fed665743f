// Names that every Linux machine has, and that therefore say nothing about this one.
#pragma once

#include <string_view>

namespace kreel::analyzer {

// "ksoftirqd/3", "kworker/u8:2". A trace does not mark kernel threads, so the whole name must match a known
// pattern. The thread of an unknown driver counts as a user's task.
bool is_kernel_thread_name(std::string_view comm);

// "eth0", "nvme0n1".
bool is_generic_device_name(std::string_view name);

// A part of a cgroup's path that systemd or a container runtime gives it: "system.slice", "kubepods".
bool is_standard_cgroup_name(std::string_view name);

// "libc.so.6", without its folder.
bool is_system_library_name(std::string_view name);

// Returns the length of the prefix of a name from a JIT's perf map that is known to be just a function name.
// The rest can be a script's path, a regular expression or any other text from the program.
size_t plain_part_of_jit_name(std::string_view name);

// For a name that the kernel chose: false if it may contain an address, a hardware address or a cgroup name.
bool is_plain_kernel_name(std::string_view name);

}  // namespace kreel::analyzer
