#include "recorder/sources/cgroups/cgroup_figures.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/system_counters/counter_files.h"

namespace kreel::recorder {
namespace {

// Version 2 writes "max" for no limit, and version 1 writes -1 or a number near 2^63.
std::optional<uint64_t> parse_limit(std::string_view text) {
  const auto limit = to_integer<uint64_t>(trim(text));
  return limit < uint64_t{1} << 62 ? limit : std::nullopt;
}

bool add_limit(const std::string& file, std::string_view name, CounterValues& values) {
  const auto limit = parse_limit(read_value(file).value_or(""));
  if (limit) values.add(name, *limit);
  return limit.has_value();
}

// Returns whether there is a quota.
bool add_quota(std::string_view quota, std::string_view period, CounterValues& values) {
  const auto microseconds = parse_limit(quota);
  if (!microseconds || proc_number(period) == 0) return false;
  values.add("cpu.limit_millicpus", *microseconds * 1000 / proc_number(period));
  return true;
}

struct IoKey {
  std::string_view key;  // in io.stat
  std::string_view counter;
  std::string_view limit_key;  // in io.max
  std::string_view limit;
  std::string_view file_of_version_1;
};
constexpr std::array<IoKey, 4> kIoKeys{
    {{"rbytes", "io.read_bytes_total", "rbps", "read_limit_bytes", "blkio.throttle.read_bps_device"},
     {"wbytes", "io.written_bytes_total", "wbps", "write_limit_bytes", "blkio.throttle.write_bps_device"},
     {"rios", "io.reads_total", "riops", "read_limit", "blkio.throttle.read_iops_device"},
     {"wios", "io.writes_total", "wiops", "write_limit", "blkio.throttle.write_iops_device"}}};

// "8:0 rbytes=4096 wbytes=0 rios=1 ...", and in io.max "8:0 rbps=1048576 wbps=max ...".
void read_io(const std::string& folder, CounterValues& values) {
  const auto add = [&](std::string_view line) {
    const std::string_view device = take_word(line);
    for (std::string_view word; !(word = take_word(line)).empty();) {
      const std::string_view key = word.substr(0, word.find('='));
      const auto number = parse_limit(word.substr(std::min(key.size() + 1, word.size())));
      for (const IoKey& known : kIoKeys) {
        if (number && key == known.key) values.add(known.counter, *number);
        if (number && key == known.limit_key)
          values.add(fmt::format("io.{}.{}", device, known.limit), *number);
      }
    }
  };
  if (for_each_line(folder + "io.stat", add)) for_each_line(folder + "io.max", add);
}

void read_version_2(const std::string& folder, CounterValues& values) {
  static constexpr std::array<KeyedCounter, 3> kCpu{{{"usage_usec", "cpu.used_ns", 1000},
                                                     {"nr_throttled", "cpu.throttled_total"},
                                                     {"throttled_usec", "cpu.throttled_ns", 1000}}};
  static constexpr std::array<KeyedCounter, 3> kEvents{
      {{"oom_kill", "memory.oom_kills_total"}, {"high", "memory.high_total"}, {"max", "memory.max_total"}}};
  const std::string text = read_value(folder + "cpu.max").value_or("");
  std::string_view quota = text;
  const std::string_view allowed = take_word(quota);
  const bool has_quota = add_quota(allowed, trim(quota), values);
  add_listed(folder + "cpu.stat", std::span(kCpu).first(has_quota ? 3 : 1), values);
  if (add_limit(folder + "memory.current", "memory.used_bytes", values)) {
    const bool has_high = add_limit(folder + "memory.high", "memory.high_bytes", values);
    const bool has_max = add_limit(folder + "memory.max", "memory.max_bytes", values);
    add_listed(folder + "memory.events", std::span(kEvents).first(has_high || has_max ? 3 : 1), values);
  }
  read_io(folder, values);
  for (const std::string resource : {"cpu", "memory", "io"})
    add_pressure(folder + resource + ".pressure", "pressure." + resource, values);
}

void read_cpu_of_version_1(const std::string& folder, CounterValues& values) {
  static constexpr std::array<KeyedCounter, 2> kThrottling{
      {{"nr_throttled", "cpu.throttled_total"}, {"throttled_time", "cpu.throttled_ns"}}};
  const std::string quota = read_value(folder + "cpu.cfs_quota_us").value_or("");
  if (parse_limit(quota) && add_quota(quota, read_value(folder + "cpu.cfs_period_us").value_or(""), values))
    add_listed(folder + "cpu.stat", kThrottling, values);
}

void read_memory_of_version_1(const std::string& folder, CounterValues& values) {
  static constexpr std::array<KeyedCounter, 1> kKills{{{"oom_kill", "memory.oom_kills_total"}}};
  if (!add_limit(folder + "memory.usage_in_bytes", "memory.used_bytes", values)) return;
  add_listed(folder + "memory.oom_control", kKills, values);
  if (add_limit(folder + "memory.limit_in_bytes", "memory.max_bytes", values))
    add_limit(folder + "memory.failcnt", "memory.max_total", values);
}

// "8:0 Read 4096" in the files of totals, and "8:0 1048576" in those of limits.
void read_io_of_version_1(const std::string& folder, CounterValues& values) {
  const auto add_totals = [&](const char* file, const IoKey& read, const IoKey& write) {
    return for_each_line(folder + file, [&](std::string_view line) {
      take_word(line);
      const std::string_view kind = take_word(line);
      if (kind == "Read" || kind == "Write")
        values.add(kind == "Read" ? read.counter : write.counter, proc_number(take_word(line)));
    });
  };
  if (!add_totals("blkio.throttle.io_service_bytes_recursive", kIoKeys[0], kIoKeys[1])) return;
  add_totals("blkio.throttle.io_serviced_recursive", kIoKeys[2], kIoKeys[3]);
  for (const IoKey& known : kIoKeys) {
    for_each_line(folder + std::string(known.file_of_version_1), [&](std::string_view line) {
      const std::string_view device = take_word(line);
      values.add(fmt::format("io.{}.{}", device, known.limit), proc_number(take_word(line)));
    });
  }
}

}  // namespace

// A controller is in only one hierarchy, but version 2 counts CPU time even without its controller.
CounterValues read_cgroup_figures(const CgroupMounts& mounts, const std::string& path) {
  CounterValues values;
  const auto read_in = [&](const std::string& mount, const auto& read) {
    const std::string folder = mount + path + "/";
    if (!mount.empty() && access(folder.c_str(), F_OK) == 0) read(folder, values);
  };
  read_in(mounts.unified, read_version_2);
  read_in(mounts.cpu, read_cpu_of_version_1);
  read_in(mounts.memory, read_memory_of_version_1);
  read_in(mounts.blkio, read_io_of_version_1);
  if (!mounts.cpuacct.empty() && !values.by_name().contains("cpu.used_ns"))
    add_limit(mounts.cpuacct + path + "/cpuacct.usage", "cpu.used_ns", values);
  return values;
}

}  // namespace kreel::recorder
