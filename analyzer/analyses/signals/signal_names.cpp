#include "analyzer/analyses/signals/signal_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr int64_t kLastSignal = 128;
constexpr int64_t kUser = 0, kQueue = -1, kThreadKill = -6, kKernel = 0x80;

constexpr std::array kNames{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                            "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                            "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                            "XFSZ", "VTALRM", "PROF", "WINCH", "IO",   "PWR",  "SYS"};

bool has_usual_numbers(std::string_view architecture) {
  return std::ranges::none_of(std::array{"mips", "sparc", "alpha", "parisc"},
                              [&](std::string_view odd) { return architecture.starts_with(odd); });
}

}  // namespace

std::string signal_name(std::string_view architecture, int64_t number) {
  const bool is_named = number >= 1 && number <= std::ssize(kNames) && has_usual_numbers(architecture);
  return "SIG" + (is_named ? kNames[static_cast<size_t>(number - 1)] : std::to_string(number));
}

std::vector<int64_t> parse_signals(std::string_view architecture, std::string_view list) {
  std::vector<std::string> names;
  for (int64_t number = 1; number <= kLastSignal; ++number)
    names.push_back(signal_name(architecture, number));
  std::vector<int64_t> numbers;
  for (const std::string_view word : split(list, ',')) {
    std::string name = to_upper(trim(word));
    if (!name.starts_with("SIG")) name.insert(0, "SIG");
    const int64_t number =
        to_integer<int64_t>(name.substr(3)).value_or(std::ranges::find(names, name) - names.begin() + 1);
    if (number < 1 || number > kLastSignal) {
      throw UsageError(
          fmt::format("'{}' is not a signal, such as TERM or 15{}", trim(word), did_you_mean(name, names)));
    }
    numbers.push_back(number);
  }
  if (numbers.empty()) throw UsageError("name a signal, such as TERM or 15");
  return numbers;
}

std::string signal_cause(std::string_view architecture, int64_t number, int64_t code) {
  constexpr std::array kRequests{"kill", "sigqueue", "timer", "message queue", "async I/O", "I/O", "tgkill"};
  constexpr std::array kChild{"exited", "killed", "dumped core", "trapped", "stopped", "continued"};
  if (code == kKernel) return "kernel";
  const std::string name = signal_name(architecture, number);
  // The kernel marks the SIGPIPE from a write to a closed pipe as if the writer had called kill.
  if (code == kUser && name == "SIGPIPE") return "write or kill";
  const bool is_usual = has_usual_numbers(architecture) || is_from_syscall(code);
  if (is_usual && code <= 0 && code > -std::ssize(kRequests)) return kRequests[static_cast<size_t>(-code)];
  if (code > 0 && name == "SIGCHLD" && code <= std::ssize(kChild))
    return fmt::format("child {}", kChild[static_cast<size_t>(code - 1)]);
  if (code > 0 && (name == "SIGSEGV" || name == "SIGBUS" || name == "SIGILL" || name == "SIGFPE"))
    return "fault";
  return fmt::format("code {}", code);
}

bool is_from_syscall(int64_t code) { return code == kUser || code == kQueue || code == kThreadKill; }

}  // namespace kreel::analyzer
