#include "recorder/machine/host.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <array>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/base/version.h"
#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kCpuFolder = "/sys/devices/system/cpu";

std::vector<Cpu> read_cpus(std::string_view list, int fallback) {
  if (const auto text = read_value(fmt::format("{}/{}", kCpuFolder, list))) return parse_cpu_list(*text);
  return parse_cpu_list(fmt::format("0-{}", std::max(sysconf(fallback), 1L) - 1));
}

utsname read_uname() {
  utsname names{};
  uname(&names);
  return names;
}

// Only x86 processors report a hypervisor. On others the answer is unknown.
std::optional<bool> is_virtual_machine() {
#if defined(__x86_64__) || defined(__i386__)
  constexpr unsigned kHypervisorBit = 1U << 31;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0) return (ecx & kHypervisorBit) != 0;
#endif
  return std::nullopt;
}

Properties read_settings() {
  constexpr std::array kSysctls{"kernel.watchdog",
                                "kernel.soft_watchdog",
                                "kernel.nmi_watchdog",
                                "kernel.watchdog_thresh",
                                "kernel.watchdog_cpumask",
                                "kernel.softlockup_panic",
                                "kernel.hardlockup_panic",
                                "kernel.hung_task_timeout_secs",
                                "kernel.kptr_restrict",
                                "kernel.perf_event_paranoid",
                                "kernel.perf_event_max_stack",
                                "kernel.perf_event_max_sample_rate"};
  Properties settings;
  for (const char* name : kSysctls) {
    if (const auto value = read_sysctl(name)) settings.set(name, *value);
  }
  const auto nohz_full = read_value(fmt::format("{}/nohz_full", kCpuFolder));
  if (nohz_full && !nohz_full->empty() && *nohz_full != "(null)") settings.set("nohz_full", *nohz_full);
  if (const auto possible = read_value(fmt::format("{}/possible", kCpuFolder))) {
    settings.set("possible_cpus", *possible);
  }
  if (const auto is_virtual = is_virtual_machine()) settings.set("virtual_machine", *is_virtual ? "1" : "0");
  settings.set("page_size", std::to_string(sysconf(_SC_PAGESIZE)));
  return settings;
}

// Each time that the recorder gives up a CPU, another task later gives one up to it.
double switches_of_others() {
  double switches = 0;
  for_each_line("/proc/stat", [&](std::string_view line) {
    if (take_word(line) == "ctxt")
      switches = static_cast<double>(to_integer<uint64_t>(take_word(line)).value_or(0));
  });
  rusage own{};
  getrusage(RUSAGE_SELF, &own);
  return switches - 2 * static_cast<double>(own.ru_nvcsw + own.ru_nivcsw);
}

}  // namespace

std::vector<Cpu> online_cpus() { return read_cpus("online", _SC_NPROCESSORS_ONLN); }

std::vector<Cpu> present_cpus() { return read_cpus("present", _SC_NPROCESSORS_ONLN); }

// The kernel removes the topology folder when the CPU goes offline or is suspended, and then makes a new one.
// The inode shows that even if both happened between two calls, and reading it never waits for a CPU.
uint64_t cpu_generation(Cpu cpu, uint64_t known) {
  struct stat status{};
  const std::string folder = fmt::format("{}/cpu{}", kCpuFolder, raw(cpu));
  const bool has_topology = stat((folder + "/topology").c_str(), &status) == 0;
  if (has_topology && status.st_ino == known) return known;
  // The new folder comes before the CPU runs, and an event that is opened in between never counts. Reading
  // this file waits until the CPU has started.
  if (read_value(folder + "/online") == "0") return 0;
  return has_topology ? status.st_ino : 1;
}

uint64_t pid_namespace() {
  constexpr uint64_t kInitialNamespace = 0xeffffffc;
  struct stat status{};
  if (stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == kInitialNamespace) return 0;
  return status.st_ino;
}

bool proc_shows_our_pids() { return read_link("/proc/self") == std::to_string(getpid()); }

SwitchRate::SwitchRate() : began_(now()), switches_(switches_of_others()) {}

double SwitchRate::per_second() const {
  return (switches_of_others() - switches_) / std::chrono::duration<double>(now() - began_).count();
}

void raise_limits() {
  for (const auto resource : {RLIMIT_NOFILE, RLIMIT_MEMLOCK}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
  }
}

void reserve_descriptors(size_t count) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const UniqueFd lowest(open("/", O_PATH | O_CLOEXEC));
  if (!lowest) return;
  const auto last = std::min<rlim_t>(static_cast<rlim_t>(lowest.get()) + count, limit.rlim_cur - 1);
  const UniqueFd highest(fcntl(lowest.get(), F_DUPFD_CLOEXEC, static_cast<int>(last)));
}

std::string kernel_release() { return read_uname().release; }

std::string architecture() { return read_uname().machine; }

TraceInfo describe_host() {
  return {.writer = fmt::format("{} {}", kRecorderName, version()),
          .host = read_uname().nodename,
          .kernel_release = kernel_release(),
          .architecture = architecture(),
          .cpus = online_cpus(),
          .pid_namespace = pid_namespace(),
          .recorder_pid = Pid{getpid()},
          .settings = read_settings()};
}

}  // namespace kreel::recorder
