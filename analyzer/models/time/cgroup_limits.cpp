#include "analyzer/models/time/cgroup_limits.h"

#include <fmt/core.h>

#include "analyzer/results/time_ranges.h"
#include "format/base/units.h"
#include "format/file/read/trace_reader.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

// The longest period that cpu.max accepts, in nanoseconds.
constexpr double kLongestQuotaPeriod = 1e9;

// The task's cgroup first, and not the root.
std::vector<std::string> paths_above(const Task& task) {
  std::vector<std::string> paths;
  for (std::string path = task.cgroup != nullptr ? task.cgroup->path() : "";
       path.size() > 1 && path[0] == '/'; path.resize(path.rfind('/'))) {
    paths.push_back(path);
  }
  return paths;
}

std::string counter_of(std::string_view path, std::string_view name) {
  return fmt::format("{}{}.{}", kCgroupCounterPrefix, path, name);
}

}  // namespace

std::string CgroupLimits::name_of(std::string_view path) const {
  return replay_.trace().cgroups().at_path(path).name();
}

std::string CgroupLimits::disk_name(std::string_view number) const {
  return std::string(replay_.info().settings.get("block.device." + std::string(number)).value_or(number));
}

bool CgroupLimits::may_limit(const Task& task) const {
  return std::ranges::any_of(paths_above(task), [&](const std::string& path) {
    return std::ranges::any_of(counters_.with_prefix(counter_of(path, "")), [](const CounterSeries* series) {
      return series->counter.own_name().find("limit") != std::string_view::npos;
    });
  });
}

// One sample gives no rate, so this assumes that the cgroup ran at its quota just before the sample. A cgroup
// that used more than its quota allows since the trace began is older. Its throttling may be old too, and
// counts as 0.
double CgroupLimits::throttled_before_only_sample(const std::string& path, CounterPoint throttled,
                                                  TimeRange range) const {
  const auto used = counters_.level(counter_of(path, "cpu.used_ns"), throttled.time);
  const auto limit = counters_.level(counter_of(path, "cpu.limit_millicpus"), throttled.time);
  if (used.value_or(0) <= 0 || limit.value_or(0) <= 0) return 0;
  const double busy = static_cast<double>(*used) * 1000 / static_cast<double>(*limit);
  // The first and the last period may be partial, and each still grants a whole quota.
  const int64_t periods =
      counters_.level(counter_of(path, "cpu.throttled_total"), throttled.time).value_or(0);
  const double period = std::min(busy / std::max(static_cast<double>(periods), 1.0), kLongestQuotaPeriod);
  const double recorded = nanoseconds_in({replay_.info().start, throttled.time});
  if (recorded <= 0 || busy > recorded + 2 * period) return 0;
  const double age = std::min(busy, recorded);
  return static_cast<double>(throttled.value) / std::max(age, busy - period) *
         nanoseconds_in(intersection({throttled.time - to_duration(age), throttled.time}, range));
}

// A cgroup's first sample comes some time after its tasks start. The throttling before that sample is
// estimated, so that those waits are not blamed on other tasks.
std::pair<std::string, double> CgroupLimits::most_throttled(const Task& task, TimeRange range) const {
  std::pair<std::string, double> most;
  for (const std::string& path : paths_above(task)) {
    const CounterSeries* series = counters_.find(counter_of(path, "cpu.throttled_ns"));
    if (series == nullptr) continue;
    const double increase = series->samples == 1 ? throttled_before_only_sample(path, series->first, range)
                                                 : CounterHistory::increase_before_samples(*series, range) +
                                                       CounterHistory::increase(*series, range);
    if (increase > most.second) most = {path, increase};
  }
  return most;
}

double CgroupLimits::throttled_time(const Task& task, TimeRange range) const {
  return most_throttled(task, range).second;
}

std::optional<CgroupLimit> CgroupLimits::cpu(const Task& task, TimeRange range) const {
  const std::string path = most_throttled(task, range).first;
  const auto limit = counters_.level(counter_of(path, "cpu.limit_millicpus"), range.end);
  if (!limit) return std::nullopt;
  return CgroupLimit{path, name_of(path), "cpu.max",
                     fmt::format("{:g} CPUs", static_cast<double>(*limit) / 1000)};
}

// The counters of events include those of the cgroups below, so the cgroup must have the limit itself.
std::optional<CgroupLimit> CgroupLimits::memory(const Task& task, TimeRange range) const {
  for (const std::string& path : paths_above(task)) {
    for (const std::string setting : {"memory.high", "memory.max"}) {
      const auto limit = counters_.level(counter_of(path, setting + "_bytes"), range.end);
      const auto used = counters_.level(counter_of(path, "memory.used_bytes"), range.end);
      if (limit &&
          (counters_.increase(counter_of(path, setting + "_total"), range) > 0 || used >= *limit / 20 * 19))
        return CgroupLimit{path, name_of(path), setting, format_size(static_cast<uint64_t>(*limit))};
    }
  }
  return std::nullopt;
}

// The kernel does not count how long it holds requests back, so a rate near the limit has to show it.
std::optional<CgroupLimit> CgroupLimits::io(const Task& task, TimeRange range) const {
  struct Measure {
    std::string_view limit, total, unit;
  };
  static constexpr std::array<Measure, 4> kMeasures{
      {{".read_limit_bytes", "io.read_bytes_total", "read"},
       {".write_limit_bytes", "io.written_bytes_total", "written"},
       {".read_limit", "io.reads_total", "reads"},
       {".write_limit", "io.writes_total", "writes"}}};
  constexpr double kNear = 0.6;
  for (const std::string& path : paths_above(task)) {
    for (const CounterSeries* series : counters_.with_prefix(counter_of(path, "io."))) {
      const std::string_view name = series->counter.own_name();
      const auto* measure =
          std::ranges::find_if(kMeasures, [&](const Measure& one) { return name.ends_with(one.limit); });
      if (measure == kMeasures.end() || name.size() < measure->limit.size() + 3) continue;
      const auto limit = static_cast<uint64_t>(CounterHistory::level(*series, range.end));
      const double done = counters_.increase(counter_of(path, measure->total), range);
      if (done <= 0 || done < kNear * static_cast<double>(limit) * nanoseconds_in(range) / 1e9) continue;
      return CgroupLimit{
          path, name_of(path), "io.max",
          fmt::format("{} {} a second on {}",
                      name.ends_with("bytes") ? format_size(limit) : format_count(limit), measure->unit,
                      disk_name(name.substr(3, name.size() - 3 - measure->limit.size())))};
    }
  }
  return std::nullopt;
}

}  // namespace kreel::analyzer
