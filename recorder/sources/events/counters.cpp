#include "recorder/sources/events/counters.h"

#include <fmt/core.h>
#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/perf/perf_event.h"

namespace kreel::recorder {
namespace {

struct NamedCounter {
  std::string name;
  uint32_t type;
  uint64_t config;
  std::string_view alias;
};

std::vector<NamedCounter> standard_counters() {
  constexpr uint32_t kSoftware = PERF_TYPE_SOFTWARE, kHardware = PERF_TYPE_HARDWARE;
  std::vector<NamedCounter> all{
      {"cpu-clock", kSoftware, PERF_COUNT_SW_CPU_CLOCK},
      {"task-clock", kSoftware, PERF_COUNT_SW_TASK_CLOCK},
      {"page-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS, "faults"},
      {"minor-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MIN},
      {"major-faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
      {"alignment-faults", kSoftware, PERF_COUNT_SW_ALIGNMENT_FAULTS},
      {"emulation-faults", kSoftware, PERF_COUNT_SW_EMULATION_FAULTS},
      {"context-switches", kSoftware, PERF_COUNT_SW_CONTEXT_SWITCHES, "cs"},
      {"cpu-migrations", kSoftware, PERF_COUNT_SW_CPU_MIGRATIONS, "migrations"},
      {"cgroup-switches", kSoftware, PERF_COUNT_SW_CGROUP_SWITCHES},
      {"cycles", kHardware, PERF_COUNT_HW_CPU_CYCLES, "cpu-cycles"},
      {"instructions", kHardware, PERF_COUNT_HW_INSTRUCTIONS},
      {"cache-references", kHardware, PERF_COUNT_HW_CACHE_REFERENCES},
      {"cache-misses", kHardware, PERF_COUNT_HW_CACHE_MISSES},
      {"branches", kHardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branch-instructions"},
      {"branch-misses", kHardware, PERF_COUNT_HW_BRANCH_MISSES},
      {"bus-cycles", kHardware, PERF_COUNT_HW_BUS_CYCLES},
      {"stalled-cycles-frontend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "idle-cycles-frontend"},
      {"stalled-cycles-backend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "idle-cycles-backend"},
      {"ref-cycles", kHardware, PERF_COUNT_HW_REF_CPU_CYCLES}};
  // In the order of the kernel's numbers for caches, and for operations.
  constexpr std::array kCaches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array kAccesses{"loads", "stores", "prefetches"};
  constexpr std::array kMisses{"load-misses", "store-misses", "prefetch-misses"};
  for (uint64_t cache = 0; cache < kCaches.size(); ++cache) {
    for (uint64_t operation = 0; operation < kAccesses.size(); ++operation) {
      const uint64_t config = cache | operation << 8;
      all.push_back({fmt::format("{}-{}", kCaches[cache], kAccesses[operation]), PERF_TYPE_HW_CACHE, config});
      all.push_back({fmt::format("{}-{}", kCaches[cache], kMisses[operation]), PERF_TYPE_HW_CACHE,
                     config | uint64_t{PERF_COUNT_HW_CACHE_RESULT_MISS} << 16});
    }
  }
  return all;
}

Counter make_counter(uint32_t type, uint64_t config, std::string_view name) {
  const bool is_software = type == PERF_TYPE_SOFTWARE;
  return {.attr = base_attr(type, config),
          .source = is_software ? EventSource::software : EventSource::hardware,
          .is_continuous = !is_software || name.ends_with("-clock"),
          .has_address = is_software && name.ends_with("faults")};
}

std::optional<uint64_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return to_integer<uint64_t>(text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
}

std::optional<uint64_t> raw_code(std::string_view name) {
  return name.starts_with('r') ? to_integer<uint64_t>(name.substr(1), 16) : std::nullopt;
}

std::vector<Cpu> served_cpus(const std::string& pmu) {
  for (const char* list : {"/cpus", "/cpumask"}) {
    if (const auto cpus = read_value(pmu + list); cpus && !cpus->empty()) return parse_cpu_list(*cpus);
  }
  return {};
}

// `format` is such as "config1:0-7,32-35": the value's bits go to those places, the lowest first.
void place_bits(perf_event_attr& attr, std::string_view format, uint64_t value) {
  const std::string_view word = format.substr(0, format.find(':'));
  auto& target = word == "config1" ? attr.config1 : word == "config2" ? attr.config2 : attr.config;
  for (const std::string_view range : split(format.substr(format.find(':') + 1), ',')) {
    const unsigned first = to_integer<unsigned>(range.substr(0, range.find('-'))).value_or(0);
    const unsigned last = to_integer<unsigned>(range.substr(range.find('-') + 1)).value_or(first);
    for (unsigned bit = first; bit <= std::min(last, 63U); ++bit, value >>= 1) target |= (value & 1) << bit;
  }
}

// `terms` is such as "event=0x3c,umask=0x01,any".
Counter make_pmu_counter(const std::string& pmu, std::string_view name, std::string_view terms) {
  Counter counter =
      make_counter(to_integer<uint32_t>(read_value(pmu + "/type").value_or("")).value_or(0), 0, name);
  for (const std::string_view term : split(terms, ',')) {
    const std::string_view key = term.substr(0, term.find('='));
    const auto value = key == term ? 1 : parse_number(term.substr(key.size() + 1));
    auto format = read_value(fmt::format("{}/format/{}", pmu, key));
    if (!format && key.starts_with("config")) format = fmt::format("{}:0-63", key);
    if (key == "period") continue;
    if (!value || !format) {
      throw Error(fmt::format("'{}' needs a value for '{}'; give its raw code as rNNN instead", name, key));
    }
    place_bits(counter.attr, *format, *value);
  }
  counter.cpus = served_cpus(pmu);
  return counter;
}

}  // namespace

std::optional<Counter> find_counter(std::string_view name, std::string_view pmu_folder) {
  for (const NamedCounter& counter : standard_counters()) {
    if (counter.name == name || counter.alias == name)
      return make_counter(counter.type, counter.config, name);
  }
  if (const auto code = raw_code(name)) {
    Counter counter = make_counter(PERF_TYPE_RAW, *code, name);
    // On a hybrid CPU, the kernel applies a raw code to the performance cores.
    counter.cpus = served_cpus(fmt::format("{}/cpu_core", pmu_folder));
    return counter;
  }
  for (const std::string& device : list_folder(std::string(pmu_folder))) {
    const std::string pmu = fmt::format("{}/{}", pmu_folder, device);
    const std::string_view event = name.substr(name.starts_with(device + ":") ? device.size() + 1 : 0);
    if (const auto terms = read_value(fmt::format("{}/events/{}", pmu, event))) {
      return make_pmu_counter(pmu, name, *terms);
    }
    if (const auto code = raw_code(event))
      return make_pmu_counter(pmu, name, fmt::format("config={}", *code));
  }
  return std::nullopt;
}

Counter make_breakpoint(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, ':');
  const std::string_view access = parts.size() > 2 ? parts[2] : "rw";
  const auto has = [&](char letter) { return access.find(letter) != std::string_view::npos; };
  Counter counter{
      .attr = base_attr(PERF_TYPE_BREAKPOINT, 0), .source = EventSource::breakpoint, .has_address = true};
  counter.attr.bp_addr = parse_number(parts[1]).value_or(0);
  counter.attr.bp_type =
      (has('r') ? HW_BREAKPOINT_R : 0) | (has('w') ? HW_BREAKPOINT_W : 0) | (has('x') ? HW_BREAKPOINT_X : 0);
  // The hardware watches an aligned span: four bytes as in perf, or fewer at an odd address.
  const uint64_t address = counter.attr.bp_addr;
  counter.attr.bp_len = has('x') ? sizeof(long) : address % 4 == 0 ? 4 : address % 2 == 0 ? 2 : 1;
  return counter;
}

std::vector<std::string> counter_names() {
  std::vector<std::string> names;
  for (const NamedCounter& counter : standard_counters()) names.push_back(counter.name);
  for (const std::string& device : list_folder(std::string(kPmuFolder))) {
    for (const std::string& name : list_folder(fmt::format("{}/{}/events", kPmuFolder, device))) {
      // "NAME.scale" and "NAME.unit" describe NAME.
      if (name.find('.') == std::string::npos && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

bool can_sample(const Counter& counter) {
  perf_event_attr attr = counter.attr;
  attr.sample_period = 1'000'000;
  attr.exclude_kernel = 1;
  attr.exclude_hv = 1;
  return try_event(attr) == 0;
}

}  // namespace kreel::recorder
