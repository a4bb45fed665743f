// The kernel's numbers for signals and their causes, as words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kreel::analyzer {

// `architecture` is as uname gives it. "SIGTERM"; "SIG34" for a real-time signal, and for all of the few
// architectures that number them in their own way.
std::string signal_name(std::string_view architecture, int64_t number);

// "TERM,SIGKILL,10". Throws UsageError.
std::vector<int64_t> parse_signals(std::string_view architecture, std::string_view list);

// What si_code says: "kill", "timer", "child exited".
std::string signal_cause(std::string_view architecture, int64_t number, int64_t code);

// Whether si_code is that of a system call that sends a signal.
bool is_asked_for(int64_t code);

}  // namespace kreel::analyzer
