// System calls and errors by name. Their numbers belong to the recorded architecture, as uname gives it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kreel::analyzer {

bool knows_syscalls_of(std::string_view architecture);

// Whose numbers the 32-bit programs of an architecture use.
std::string_view architecture_of_32_bit(std::string_view architecture);

// "openat", or "syscall_N" for one that is not known.
std::string syscall_name(std::string_view architecture, int64_t number);

// "ENOENT" for 2, or "errno_N".
std::string errno_name(std::string_view architecture, int64_t number);

}  // namespace kreel::analyzer
