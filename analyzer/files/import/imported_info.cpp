#include "analyzer/files/import/imported_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "analyzer/replay/history.h"
#include "format/base/error.h"
#include "format/base/sort_unique.h"
#include "format/base/units.h"
#include "format/base/version.h"

namespace kreel::analyzer::perf_data {
namespace {

// Unless told otherwise the kernel uses the scheduler's clock, which no program can read.
std::string clock_name(const perf_event_attr& attr) {
  if (!attr.use_clockid) return "perf";
  if (attr.clockid == CLOCK_REALTIME) return "realtime";
  if (attr.clockid == CLOCK_MONOTONIC) return "monotonic";
  if (attr.clockid == CLOCK_MONOTONIC_RAW) return "monotonic_raw";
  if (attr.clockid == CLOCK_BOOTTIME) return "boottime";
  return attr.clockid == CLOCK_TAI ? "tai" : fmt::format("clock {}", attr.clockid);
}

template <typename Id>
std::vector<Id> each_once(std::vector<Id> ids) {
  sort_unique(ids);
  return ids;
}

std::vector<Cpu> listed_cpus(std::string_view list) try {
  return parse_cpu_list(list);
} catch (const UsageError&) {
  return {};
}

std::vector<Cpu> sampled_cpus(const Survey& survey) {
  std::vector<Cpu> cpus;
  for (uint32_t cpu = 0; cpu < survey.sampled_cpus.size(); ++cpu) {
    if (survey.sampled_cpus[cpu]) cpus.push_back(Cpu{cpu});
  }
  return cpus;
}

// The CPUs on which all tracepoints and software events were opened. Hardware events may exist on only some.
std::vector<Cpu> indexed_cpus(const EventTable& events) {
  std::vector<Cpu> shared, any;
  for (const PerfEvent& event : events.all()) {
    if (event.is_dummy() || event.cpus.empty()) continue;
    any.insert(any.end(), event.cpus.begin(), event.cpus.end());
    if (event.attr.type != PERF_TYPE_TRACEPOINT && event.attr.type != PERF_TYPE_SOFTWARE) continue;
    std::vector<Cpu> own = each_once(event.cpus), both;
    std::ranges::set_intersection(shared, own, std::back_inserter(both));
    shared = both.empty() ? std::move(own) : std::move(both);
  }
  return shared.empty() ? each_once(std::move(any)) : shared;
}

// Empty if all CPUs were observed.
std::vector<Cpu> observed_cpus(const Survey& survey, const PerfOptions& options) {
  if (auto cpus = indexed_cpus(survey.header.events); !cpus.empty()) return cpus;
  if (options.is_known && !options.cpus) return {};
  auto listed = listed_cpus(options.cpus.value_or(""));
  return listed.empty() ? sampled_cpus(survey) : listed;
}

// The header counts the CPUs that were online, and does not list them.
std::vector<Cpu> online_cpus(const Survey& survey, const Scope& scope) {
  const PerfHeader& header = survey.header;
  std::vector<Cpu> cpus = scope.cpus;
  for (const PerfEvent& event : header.events.all())
    cpus.insert(cpus.end(), event.cpus.begin(), event.cpus.end());
  std::ranges::copy(sampled_cpus(survey), std::back_inserter(cpus));
  cpus = each_once(std::move(cpus));
  if (header.online_cpus > 0 && cpus.size() >= header.online_cpus) return cpus;
  const uint32_t count = std::max(header.present_cpus, cpus.empty() ? 0 : raw(cpus.back()) + 1);
  cpus.clear();
  for (uint32_t cpu = 0; cpu < count; ++cpu) cpus.push_back(Cpu{cpu});
  return cpus;
}

// The threads that events were opened for. Empty means every task, and nullopt that the file does not say.
std::optional<std::vector<Tid>> find_targets(const Survey& survey, const PerfOptions& options) {
  std::vector<Tid> tids;
  bool is_indexed = false;
  for (const PerfEvent& event : survey.header.events.all()) {
    if (event.is_dummy()) continue;
    is_indexed |= event.is_indexed;
    tids.insert(tids.end(), event.tids.begin(), event.tids.end());
  }
  if (!is_indexed) tids = survey.header.target_threads;
  const bool is_listed = is_indexed || !tids.empty();
  std::erase(tids, Tid::unknown);
  if (!tids.empty()) return each_once(std::move(tids));
  // For -u, a newer perf opens the events for every task and filters them with BPF.
  if (options.names_user) return std::nullopt;
  // The idle task cannot be a target, so a sample of it means that every task was recorded.
  const bool is_wide = (options.all_cpus || options.cpus) && !options.names_tasks;
  return is_listed || is_wide || survey.has_sampled_idle ? std::optional(tids) : std::nullopt;
}

void find_tasks(Survey& survey, const PerfOptions& options, Scope& scope) {
  scope.cgroup = options.cgroup;
  const auto targets = find_targets(survey, options);
  if (!targets) {
    scope.pids.assign(survey.sampled_pids.begin(), survey.sampled_pids.end());
    if (scope.pids.empty()) scope.pids = {Pid::unknown};
    survey.shortfalls[Shortfall::unknown_scope] = !options.is_known;
  } else if (options.names_threads) {
    scope.tids = *targets;
  } else {
    for (const Tid tid : *targets) {
      const auto found = survey.first_threads.find(tid);
      scope.pids.push_back(found != survey.first_threads.end() ? found->second : Pid{raw(tid)});
    }
    scope.pids = each_once(std::move(scope.pids));
  }
}

}  // namespace

TraceInfo describe_recording(const Survey& survey) {
  constexpr size_t kMostCommandBytes = size_t{64} << 10;
  const PerfHeader& header = survey.header;
  TraceInfo info{
      .writer = fmt::format("perf{}{}, imported by kreel {}", header.perf_version.empty() ? "" : " ",
                            header.perf_version, version()),
      .host = header.host,
      .kernel_release = header.kernel_release,
      .architecture = header.architecture,
      .clock = clock_name(header.events.all().front().attr),
      .start = survey.first,
      .wall_clock = header.wall_clock,
      // The file does not say which namespace it was.
      .pid_namespace = survey.is_in_pid_namespace ? 1U : 0U};
  if (info.clock == "realtime") info.wall_clock = {info.start, to_ns(info.start), 0, "UTC"};
  size_t room = kMostCommandBytes;
  for (const std::string& word : header.command_line) {
    if (room == 0) break;
    room -= info.command_line.emplace_back(word.substr(0, room)).size();
  }
  info.settings.set(history::kImported, "1");
  return info;
}

void find_scope(Survey& survey, const PerfOptions& options, std::span<const ImportedEvent> events,
                TraceInfo& info) {
  find_tasks(survey, options, info.scope);
  info.scope.cpus = observed_cpus(survey, options);
  info.cpus = online_cpus(survey, info.scope);
  const bool is_described = survey.header.online_cpus > 0;
  if (is_described && info.scope.cpus == info.cpus) info.scope.cpus.clear();

  const bool is_narrowed_later = options.names_user || !options.cgroup.empty();
  for (size_t i = 0; i < events.size() && !info.scope.all_tasks() && !is_narrowed_later; ++i) {
    const PerfEvent& event = survey.header.events.all()[i];
    if (events[i].type && event.is_indexed && event.tids.empty() && each_once(event.cpus) == info.cpus)
      info.types[raw(*events[i].type)].whole_machine = true;
  }
}

}  // namespace kreel::analyzer::perf_data
