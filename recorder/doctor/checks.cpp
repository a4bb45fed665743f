#include "recorder/doctor/checks.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/presets/preset_choice.h"
#include "recorder/doctor/trial.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/mapped_files.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/perf/ring.h"
#include "recorder/sources/bpf/kernel_needs.h"
#include "recorder/sources/events/refusal.h"
#include "recorder/sources/events/running_machine.h"
#include "recorder/sources/perf_counters/count_plan.h"
#include "recorder/sources/waits/long_waits.h"

namespace kreel::recorder {
namespace {

[[gnu::noinline]] void spin() {
  for (int i = 0; i < 10'000; ++i) asm volatile("");
}

std::string try_own_samples(Tracefs& tracefs) {
  Trial(tracefs, {"cpu-clock:u//freq=1000/"}).sample(spin);
  return "";
}

std::string try_whole_machine(Tracefs& tracefs) {
  Trial(tracefs, {"cpu-clock:k//stack/"}).open(true);
  return "";
}

std::string try_tracepoints(Tracefs& tracefs) {
  Trial(tracefs, {"sched:sched_switch"}).sample([] { usleep(100); });
  return format_count(tracefs.event_names().size(), "event");
}

std::string try_kprobes(Tracefs& tracefs) {
  Trial(tracefs, {"kprobe:schedule"}).sample([] { usleep(100); });
  return "";
}

// The probe is placed by file offset, as the recorder may have been stripped of its symbols.
std::string try_uprobes(Tracefs& tracefs) {
  const auto address = reinterpret_cast<uintptr_t>(&spin);
  for (const MappedFile& file : read_mappings(Pid{getpid()})) {
    if (address < file.start || address >= file.end) continue;
    const uint64_t offset = address - file.start + file.offset;
    Trial(tracefs, {fmt::format(R"(uprobe:{:#x}@"/proc/self/exe")", offset)}).sample(spin);
    return "";
  }
  throw Error("not tried, as /proc does not show the recorder's own code");
}

std::string try_hardware(Tracefs& tracefs) {
  Trial(tracefs, {"cycles:u//freq=1000/"}).sample(spin);
  return "";
}

std::string try_kernel_symbols(KernelSymbols& symbols) {
  symbols.load();
  if (symbols.address_of("schedule")) return "";
  throw Error(
      "the kernel hides its addresses, so its functions will have no names. Run as root or with CAP_SYSLOG, "
      "and set kernel.kptr_restrict to 1 or less");
}

std::string try_loss_counts() {
  require_perf_events();
  perf_event_attr attr = dummy_attr();
  attr.read_format = PERF_FORMAT_LOST;
  if (try_event(attr) == 0) return "";
  throw Error("before Linux 6.0, a loss at the very end of a recording is marked but not counted");
}

// Tries the smallest ring buffers that the recorder uses by default.
std::string try_rings() {
  constexpr size_t kBytes = 512 << 10;
  const std::vector<Cpu> cpus = online_cpus();
  std::vector<Ring> rings;
  try {
    for (const Cpu cpu : cpus) {
      for (const size_t bytes : {kBytes, page_size()}) rings.emplace_back(cpu, bytes, bytes);
    }
  } catch (const SystemError& error) {
    require_perf_events();
    if (error.code() == EMFILE) throw explain_refusal("anything", dummy_attr(), EMFILE);
    throw Error(
        "ring buffers will be small, and lose events sooner. Raise 'ulimit -l' or "
        "kernel.perf_event_mlock_kb, or give the recorder CAP_IPC_LOCK");
  }
  return fmt::format("ring buffers of {} on {}", format_size(kBytes), format_count(cpus.size(), "CPU"));
}

std::string check_descriptors() {
  constexpr uint64_t kPerCpu = 16, kOthers = 32;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const uint64_t needed = present_cpus().size() * kPerCpu + kOthers;
  if (limit.rlim_cur >= needed) return "up to " + format_count(limit.rlim_cur);
  throw Error(
      fmt::format("the limit is {}, and a preset can need {}; raise 'ulimit -n'", limit.rlim_cur, needed));
}

std::string check_watchdog() {
  const auto seconds = read_sysctl("kernel.watchdog_thresh");
  if (!seconds) throw Error("the kernel was built without one; lockups are then found from samples alone");
  if (seconds == "0" || read_sysctl("kernel.soft_watchdog") == "0")
    throw Error(
        "it is off; run 'sudo sysctl kernel.watchdog=1 kernel.soft_watchdog=1 kernel.watchdog_thresh=10'");
  return "threshold " + *seconds + " s";
}

Check readable(std::string name, std::string path, std::string option) {
  return {std::move(name), [path = std::move(path), option = std::move(option)] {
            if (try_read_file(path)) return std::string();
            if (errno == EACCES || errno == EPERM)
              throw Error("no permission to read " + path + "; run as root");
            throw Error(fmt::format("there is no {}; it needs a kernel with {}", path, option));
          }};
}

std::string try_long_waits() {
  try {
    LongWaits::make(load_own_programs({.waits = true}))->set_attached(true);
  } catch (const Error& error) {
    throw Error(std::string(error.what()) + ". On a busy machine, the default preset will only sample waits");
  }
  return "";
}

std::string fail_on(std::string_view lack) {
  if (!lack.empty()) throw Error(std::string(lack));
  return "";
}

std::string try_preset(const std::string& name, Tracefs& tracefs, KernelSymbols& symbols) {
  // The recorder itself stands in for a command, so that no other program is probed.
  const Target target{.scope = {.pids = {Pid{getpid()}}}, .is_command = true};
  RunningMachine machine(tracefs, symbols, target, {});
  PresetChoice choice;
  choice.choose(name);
  PresetPlan plan = choice.plan(machine, false);
  std::vector<std::string> selectors;
  for (const PresetEvent& event : plan.events) selectors.push_back(event.selector);
  const Trial trial(tracefs, selectors);
  const CountPlan counts = plan_counts(plan.counted, {}, target, tracefs);
  if (trial.event_count() == 0 && !plan.counters && counts.events.empty())
    throw Error("this machine has none of its events");
  trial.open(false);
  if (std::ranges::any_of(plan.events, &PresetEvent::whole_machine)) try_whole_machine(tracefs);
  plan.warnings.insert(plan.warnings.end(), counts.warnings.begin(), counts.warnings.end());
  return join(plan.warnings, "; ");
}

}  // namespace

std::vector<Check> facility_checks(Tracefs& tracefs, KernelSymbols& symbols) {
  return {{"own programs", [&] { return try_own_samples(tracefs); }},
          {"whole machine", [&] { return try_whole_machine(tracefs); }},
          {"tracepoints", [&] { return try_tracepoints(tracefs); }},
          {"kprobes", [&] { return try_kprobes(tracefs); }},
          {"uprobes", [&] { return try_uprobes(tracefs); }},
          {"hardware counters", [&] { return try_hardware(tracefs); }},
          {"long waits", try_long_waits},
          {"lock holders", [&] { return fail_on(lack_of_lock_holders(tracefs)); }},
          {"leak samples", [] { return fail_on(lack_of_leak_samples()); }},
          {"kernel symbols", [&] { return try_kernel_symbols(symbols); }},
          {"counts of losses", try_loss_counts},
          {"locked memory", try_rings},
          {"descriptors", check_descriptors},
          {"lockup watchdog", check_watchdog},
          readable("blocked stacks", "/proc/self/stack", "CONFIG_STACKTRACE"),
          readable("slab counters", "/proc/slabinfo", "CONFIG_SLUB_DEBUG"),
          readable("pressure counters", "/proc/pressure/cpu", "CONFIG_PSI, and psi=1 at boot")};
}

std::vector<Check> preset_checks(Tracefs& tracefs, KernelSymbols& symbols) {
  std::vector<Check> checks;
  for (const PresetEntry& entry : all_presets()) {
    checks.push_back({entry.name, [&, name = entry.name] { return try_preset(name, tracefs, symbols); }});
  }
  return checks;
}

}  // namespace kreel::recorder
