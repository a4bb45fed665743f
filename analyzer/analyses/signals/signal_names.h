// The kernel's numbers for signals and their causes, as words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kreel::analyzer {

// Returns a name such as "SIGTERM". Real-time signals get a name such as "SIG34", as do all signals on the
// few architectures with their own numbering. `architecture` is as uname prints it.
std::string signal_name(std::string_view architecture, int64_t number);

// Parses a list such as "TERM,SIGKILL,10". Throws UsageError.
std::vector<int64_t> parse_signals(std::string_view architecture, std::string_view list);

// What si_code says: "kill", "timer", "child exited".
std::string signal_cause(std::string_view architecture, int64_t number, int64_t code);

// Whether si_code says that the signal came from kill, sigqueue or tgkill.
bool is_from_syscall(int64_t code);

}  // namespace kreel::analyzer
