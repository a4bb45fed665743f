// Names of system calls and errors. `architecture` is the recorded machine's, as uname gives it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kreel::analyzer {

bool knows_syscalls_of(std::string_view architecture);

// The architecture whose system call numbers 32-bit programs use on this one. Empty if unknown.
std::string_view architecture_of_32_bit(std::string_view architecture);

// "openat", or "syscall_N" for one that is not known.
std::string syscall_name(std::string_view architecture, int64_t number);

// "ENOENT" for 2, or "errno_N".
std::string errno_name(std::string_view architecture, int64_t number);

}  // namespace kreel::analyzer
