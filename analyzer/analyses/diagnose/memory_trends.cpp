#include "analyzer/analyses/diagnose/memory_trends.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "format/base/units.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kPoints = 64;
constexpr size_t kFewestRises = 4;
constexpr int64_t kMebibyte = 1 << 20;
constexpr std::string_view kOomKills = "memory.oom_kills_total";

// Caches that grow on a healthy machine: the kernel shrinks them when memory is short, or they follow the
// number of processes, files and connections.
bool grows_with_use(std::string_view cache) {
  static constexpr auto kCaches = std::to_array<std::string_view>(
      {"dentry",        "*inode*",   "buffer_head",    "radix_tree_node", "kmalloc-rcl-*", "ext4_*",
       "extent_status", "jbd2_*",    "xfs_*",          "btrfs_*",         "dquot",         "mbcache",
       "kernfs_*",      "lsm_*",     "task_struct",    "task_delay_info", "signal_cache",  "sighand_cache",
       "files_cache",   "mm_struct", "vm_area_struct", "vma_lock",        "anon_vma*",     "maple_node",
       "pid*",          "cred*",     "filp",           "perf_event",      "kmalloc-cg-*",  "*TCP*",
       "UDP*",          "UNIX*",     "nf_conntrack*",  "names_cache"});
  return std::ranges::any_of(kCaches, [&](std::string_view pattern) { return glob_matches(pattern, cache); });
}

bool is_much(std::string_view cache, int64_t before, int64_t growth) {
  if (grows_with_use(cache)) return growth >= 256 * kMebibyte && growth >= before / 10;
  return growth >= 64 * kMebibyte || (growth >= kMebibyte && growth >= before / 10) ||
         (growth >= kMebibyte / 4 && growth >= before);
}

// Returns the period in which the counter rose, if it rose in many small steps and until near the end.
std::optional<TimeRange> steady_rise(const CounterSeries& series) {
  const std::vector<CounterPoint>& points = series.points;
  const int64_t growth = series.change();
  if (points.size() <= kFewestRises || growth <= 0) return std::nullopt;
  const int64_t least = growth / static_cast<int64_t>(4 * points.size());
  size_t rises = 0;
  double falls = 0;
  TimeRange rise;
  for (size_t i = 1; i < points.size(); ++i) {
    const int64_t step = points[i].value - points[i - 1].value;
    if (step > growth / 2) return std::nullopt;
    if (step < 0) falls -= static_cast<double>(step);
    if (step <= least) continue;
    if (rises++ == 0) rise.begin = points[i - 1].time;
    rise.end = points[i].time;
  }
  if (rises < kFewestRises || falls > static_cast<double>(growth) / 4) return std::nullopt;
  return elapsed(rise.end, series.last.time) <= elapsed(rise.begin, rise.end) / 2 && rise.begin < rise.end
             ? std::optional(rise)
             : std::nullopt;
}

std::string size_of(double bytes) { return format_size(static_cast<uint64_t>(std::min(bytes, 1e18))); }

std::optional<Fault> growing_cache(const CounterSeries& series) {
  std::string_view cache = series.counter.name;
  if (!cache.starts_with("slab.") || !cache.ends_with(".bytes") || cache.size() <= 11) return std::nullopt;
  cache = cache.substr(5, cache.size() - 11);
  const auto rise = steady_rise(series);
  if (!rise || !is_much(cache, series.first.value, series.change())) return std::nullopt;

  const Duration time = rise->end - rise->begin;
  const auto growth = static_cast<double>(series.change());
  const double rate = growth / std::chrono::duration<double>(time).count();
  Finding finding{
      .kind = FindingKind::growing_cache,
      .severity = grows_with_use(cache) ? Severity::notice : Severity::warning,
      // As for a leak, 1 MiB weighs as much as 1 s of delay, and the growth is projected for another hour.
      .weight = (growth + 3600 * rate) / kMebibyte,
      .summary = fmt::format("The slab cache {} grew steadily, by {} in {}", cache, size_of(growth),
                             format_duration(time)),
      .start = rise->begin,
      .end = rise->end,
      .evidence = {fmt::format("it went from {} to {}; at that rate it gains {} an hour",
                               format_size(static_cast<uint64_t>(series.first.value)),
                               format_size(static_cast<uint64_t>(series.last.value)), size_of(3600 * rate)),
                   grows_with_use(cache) ? "this cache also grows with ordinary use"
                                         : "counters cannot tell a leak from a cache that is still filling"},
      .command = {"counters", "--name", series.counter.name, "--samples"}};
  return Fault{.cause = std::move(finding),
               .record = {"--preset", "kmemleak", "--cache", std::string(cache), "-a", "-d", "60s"}};
}

std::optional<Fault> oom_kills(const CounterSeries& series) {
  if (series.counter.name != kOomKills || series.increase == 0) return std::nullopt;
  TimeRange when{series.first.time, series.last.time};
  for (const CounterPoint& point : series.points) {
    if (point.value == series.first.value && point.value != series.last.value) when.begin = point.time;
    if (point.value == series.last.value && point.time > when.begin)
      when.end = std::min(when.end, point.time);
  }
  return Fault{
      {.kind = FindingKind::out_of_memory,
       .severity = Severity::critical,
       .weight = static_cast<double>(series.increase),
       .summary = "The kernel killed " + format_count(series.increase, "task") + " for lack of memory",
       .start = when.begin,
       .end = when.end,
       .evidence = {"oom_kill rose in /proc/vmstat; this includes kills at a cgroup's memory limit"},
       .command = {"counters", "--name", "memory"}}};
}

}  // namespace

MemoryTrends::MemoryTrends(Replay& replay)
    : counters_(replay, kPoints, [](const CounterInfo& counter) {
        return counter.group == "slab" || counter.name == kOomKills;
      }) {}

std::vector<Fault> MemoryTrends::faults() const {
  std::vector<Fault> faults;
  for (const CounterSeries* series : counters_.series()) {
    if (auto fault = growing_cache(*series)) faults.push_back(std::move(*fault));
    if (auto fault = oom_kills(*series)) faults.push_back(std::move(*fault));
  }
  return faults;
}

std::vector<std::string> MemoryTrends::limits() const {
  uint64_t samples = 0;
  for (const CounterSeries* series : counters_.series()) {
    if (series->counter.group == "slab") samples = std::max(samples, series->samples);
  }
  if (samples > kFewestRises) return {};
  return {fmt::format("{} of the slab caches cannot show steady growth, which takes {}; {}",
                      format_count(samples, "sample"), kFewestRises + 1,
                      samples == 0 ? "record as root" : "record for longer")};
}

}  // namespace kreel::analyzer
