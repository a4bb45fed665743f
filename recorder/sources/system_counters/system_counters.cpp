#include "recorder/sources/system_counters/system_counters.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/slab_caches.h"
#include "recorder/sources/system_counters/busy_interrupts.h"
#include "recorder/sources/system_counters/counter_files.h"
#include "recorder/sources/system_counters/descriptor_counts.h"
#include "recorder/sources/system_counters/kernel_memory.h"
#include "recorder/sources/system_counters/largest_processes.h"
#include "recorder/sources/system_counters/socket_counters.h"

namespace kreel::recorder {
namespace {

template <size_t kCount>
std::array<uint64_t, kCount> take_numbers(std::string_view line) {
  std::array<uint64_t, kCount> numbers{};
  for (uint64_t& number : numbers) number = proc_number(take_word(line));
  return numbers;
}

void read_cpu(const std::string& root, CounterValues& values) {
  static constexpr std::array kTimes{"user_ns",   "nice_ns", "system_ns",  "idle_ns",
                                     "iowait_ns", "irq_ns",  "softirq_ns", "steal_ns"};
  static constexpr std::array<KeyedCounter, 5> kOthers{{{"intr", "interrupts_total"},
                                                        {"ctxt", "switches_total"},
                                                        {"processes", "forks_total"},
                                                        {"procs_running", "running"},
                                                        {"procs_blocked", "blocked"}}};
  for_each_line(root + "/proc/stat", [&](std::string_view line) {
    if (!line.starts_with("cpu ")) return add_if_listed(line, kOthers, values);
    take_word(line);
    for (const char* name : kTimes) values.add(name, ticks_to_ns(proc_number(take_word(line))));
  });
}

void read_memory(const std::string& root, CounterValues& values) {
  constexpr uint64_t kKiB = 1024;
  static constexpr std::array<KeyedCounter, 16> kSizes{{{"MemTotal:", "total_bytes", kKiB},
                                                        {"MemFree:", "free_bytes", kKiB},
                                                        {"MemAvailable:", "available_bytes", kKiB},
                                                        {"Buffers:", "cached_bytes", kKiB},
                                                        {"Cached:", "cached_bytes", kKiB},
                                                        {"AnonPages:", "anon_bytes", kKiB},
                                                        {"Shmem:", "shared_bytes", kKiB},
                                                        {"Dirty:", "dirty_bytes", kKiB},
                                                        {"Writeback:", "writeback_bytes", kKiB},
                                                        {"SReclaimable:", "slab_reclaimable_bytes", kKiB},
                                                        {"SUnreclaim:", "slab_unreclaimable_bytes", kKiB},
                                                        {"KernelStack:", "kernel_stack_bytes", kKiB},
                                                        {"PageTables:", "page_table_bytes", kKiB},
                                                        {"VmallocUsed:", "vmalloc_bytes", kKiB},
                                                        {"Percpu:", "percpu_bytes", kKiB},
                                                        {"SwapFree:", "swap_free_bytes", kKiB}}};
  static constexpr std::array<KeyedCounter, 9> kEvents{{{"pgfault", "faults_total"},
                                                        {"pgmajfault", "major_faults_total"},
                                                        {"pswpin", "swap_ins_total"},
                                                        {"pswpout", "swap_outs_total"},
                                                        {"compact_stall", "compaction_stalls_total"},
                                                        {"oom_kill", "oom_kills_total"},
                                                        {"workingset_refault", "refaults_total"},
                                                        {"workingset_refault_file", "refaults_total"},
                                                        {"workingset_refault_anon", "refaults_total"}}};
  add_listed(root + "/proc/meminfo", kSizes, values);
  for_each_line(root + "/proc/vmstat", [&](std::string_view line) {
    // One line for each zone.
    if (!line.starts_with("allocstall")) return add_if_listed(line, kEvents, values);
    take_word(line);
    values.add("reclaim_stalls_total", proc_number(take_word(line)));
  });
}

void read_pressure(const std::string& root, CounterValues& values) {
  for (const char* resource : {"cpu", "memory", "io", "irq"})
    add_pressure(root + "/proc/pressure/" + resource, resource, values);
}

// Whole disks that have ever been used. Partitions would count the same requests again.
void read_disks(const std::string& root, CounterValues& values) {
  constexpr uint64_t kSector = 512, kMillisecond = 1'000'000;
  for_each_line(root + "/proc/diskstats", [&](std::string_view line) {
    take_word(line);
    take_word(line);
    const std::string disk(take_word(line));
    const auto numbers = take_numbers<11>(line);
    if (numbers[0] + numbers[4] + numbers[8] == 0) return;
    if (access(fmt::format("{}/sys/class/block/{}/partition", root, disk).c_str(), F_OK) == 0) return;
    values.add(disk + ".reads_total", numbers[0]);
    values.add(disk + ".read_bytes_total", numbers[2] * kSector);
    values.add(disk + ".writes_total", numbers[4]);
    values.add(disk + ".written_bytes_total", numbers[6] * kSector);
    values.add(disk + ".in_flight", numbers[8]);
    values.add(disk + ".busy_ns", numbers[9] * kMillisecond);
    values.add(disk + ".wait_ns", numbers[10] * kMillisecond);
  });
}

// Devices that have ever been used.
void read_network(const std::string& root, CounterValues& values) {
  static constexpr std::array<KeyedCounter, 2> kTcp{
      {{"Tcp:RetransSegs", "tcp_retransmits_total"}, {"Tcp:CurrEstab", "tcp_connections"}}};
  add_from_table(root + "/proc/net/snmp", kTcp, values);
  for_each_line(root + "/proc/net/dev", [&](std::string_view line) {
    const size_t colon = line.rfind(':');
    if (colon == std::string_view::npos) return;
    const std::string device(trim(line.substr(0, colon)));
    const auto numbers = take_numbers<12>(line.substr(colon + 1));
    if (numbers == decltype(numbers){}) return;
    values.add(device + ".rx_bytes_total", numbers[0]);
    values.add(device + ".rx_packets_total", numbers[1]);
    values.add(device + ".tx_bytes_total", numbers[8]);
    values.add(device + ".tx_packets_total", numbers[9]);
    values.add(device + ".errors_total", numbers[2] + numbers[10]);
    values.add(device + ".drops_total", numbers[3] + numbers[11]);
  });
}

void read_slabs(const std::shared_ptr<SlabReader>& reader, CounterValues& values) {
  for (const SlabUse& use : reader->read()) values.add(use.name + ".bytes", use.objects * use.object_bytes);
}

}  // namespace

std::vector<CounterSource> lock_free_counters(const std::string& root) {
  return {{"cpu", std::bind_front(read_cpu, root)},
          {"memory", std::bind_front(read_memory, root)},
          {"pressure", std::bind_front(read_pressure, root)},
          {"disk", std::bind_front(read_disks, root)},
          {"interrupts", BusyInterrupts(root)}};
}

std::vector<CounterSource> blocking_counters(const std::string& root) {
  std::vector<CounterSource> sources{
      {"network", std::bind_front(read_network, root)},
      {"slab", std::bind_front(read_slabs, std::make_shared<SlabReader>(root))},
      {"sockets", SocketCounters(root)},
      {"processes", LargestProcesses(root)},
      {"kernel", std::bind_front(read_kernel_memory, root)},
      {"descriptors", DescriptorCounts(root)},
      {"vmalloc", AllocatingFunctions(root, AllocatingFunctions::File::vmallocinfo)}};
  if (access((root + "/proc/allocinfo").c_str(), R_OK) == 0)
    sources.push_back({"allocinfo", AllocatingFunctions(root, AllocatingFunctions::File::allocinfo)});
  return sources;
}

}  // namespace kreel::recorder
