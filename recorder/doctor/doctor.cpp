#include "recorder/doctor/doctor.h"

#include <fmt/core.h>
#include <linux/capability.h>
#include <unistd.h>

#include <array>
#include <map>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "recorder/doctor/checks.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/threads/signals.h"

namespace kreel::recorder {
namespace {

std::string describe_rights() {
  constexpr std::array<std::pair<int, const char*>, 6> kRelevant{{{CAP_SYS_ADMIN, "CAP_SYS_ADMIN"},
                                                                  {CAP_PERFMON, "CAP_PERFMON"},
                                                                  {CAP_SYSLOG, "CAP_SYSLOG"},
                                                                  {CAP_IPC_LOCK, "CAP_IPC_LOCK"},
                                                                  {CAP_SYS_PTRACE, "CAP_SYS_PTRACE"},
                                                                  {CAP_DAC_OVERRIDE, "CAP_DAC_OVERRIDE"}}};
  std::vector<std::string> parts{geteuid() == 0 ? "root" : "not root"};
  for_each_line("/proc/self/status", [&](std::string_view line) {
    const std::string_view key = take_word(line), value = take_word(line);
    if (key == "Seccomp:" && value != "0") parts.emplace_back("under seccomp");
    for (const auto& [bit, name] : kRelevant) {
      if (key == "CapEff:" && (to_integer<uint64_t>(value, 16).value_or(0) >> bit & 1) != 0)
        parts.emplace_back(name);
    }
  });
  if (pid_namespace() != 0) parts.emplace_back("in a pid namespace");
  return join(parts, ", ");
}

std::string describe_machine() {
  const TraceInfo host = describe_host();
  std::vector<std::string> settings;
  for (const std::string name : {"perf_event_paranoid", "kptr_restrict", "perf_event_mlock_kb"})
    settings.push_back(name + "=" + read_sysctl("kernel." + name).value_or("?"));
  // "[none] integrity confidentiality"
  if (const auto modes = read_value("/sys/kernel/security/lockdown");
      modes && modes->find('[') < modes->find(']'))
    settings.push_back("lockdown=" +
                       modes->substr(modes->find('[') + 1, modes->find(']') - modes->find('[') - 1));
  return fmt::format("{}\nKernel    {} on {}, CPUs {}\nRights    {}\nSettings  {}\n", host.writer,
                     host.kernel_release, host.architecture, format_cpu_list(host.cpus), describe_rights(),
                     join(settings, " "));
}

// Unbuffered, so that if a check hangs, the output so far shows which one.
class CheckPrinter {
 public:
  void add(std::string_view heading, const std::vector<Check>& checks) {
    print_text(fmt::format("\n{}\n", heading));
    for (const Check& check : checks) {
      if (signals_.take()) throw Error("interrupted");
      try {
        add_line("yes", check.name, check.run());
      } catch (const Error& error) {
        add_line("NO", check.name, explain(check.name, error.what()));
      }
    }
  }

 private:
  // One cause, such as a missing permission, can fail many checks. It is explained only the first time.
  std::string explain(const std::string& check, std::string_view message) {
    if (const size_t colon = message.find(": ");
        message.starts_with("cannot record ") && colon < message.size())
      message.remove_prefix(colon + 2);
    const auto [first, is_new] = first_check_by_error_.try_emplace(std::string(message), check);
    return is_new ? first->first : fmt::format("same cause as for '{}'", first->second);
  }

  // Wraps the detail within its column.
  static void add_line(std::string_view verdict, std::string_view name, std::string_view detail) {
    constexpr size_t kWidth = 100;
    std::string line = fmt::format("  {:<5}{:<18}", verdict, name);
    const size_t indent = line.size();
    for (std::string_view word; !(word = take_word(detail)).empty(); line += " " + std::string(word)) {
      if (line.size() > indent && line.size() + word.size() >= kWidth)
        print_text(std::exchange(line, std::string(indent, ' ')) + "\n");
    }
    print_text(line.substr(0, line.find_last_not_of(' ') + 1) + "\n");
  }

  Signals signals_;  // Ctrl-C must not come between adding a probe and removing it
  std::map<std::string, std::string> first_check_by_error_;
};

}  // namespace

void examine_machine() {
  raise_limits();
  print_text(describe_machine());
  Tracefs tracefs;
  KernelSymbols symbols({});
  CheckPrinter printer;
  printer.add("What works here", facility_checks(tracefs, symbols));
  printer.add("Presets", preset_checks(tracefs, symbols));
}

}  // namespace kreel::recorder
