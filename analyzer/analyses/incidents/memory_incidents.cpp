// Why a thread waited for memory.
#include <fmt/core.h>

#include "analyzer/analyses/incidents/episode.h"
#include "analyzer/models/kernel/function_roles.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr double kPageBytes = 4096;

void add_memory_evidence(const Scene& scene, const Episode& episode, Finding& finding) {
  const auto available = scene.counters().level("memory.available_bytes", episode.range.end);
  const auto total = scene.counters().level("memory.total_bytes", episode.range.end);
  if (available && total) {
    finding.evidence.push_back(fmt::format("the machine had {} of {} available",
                                           format_size(static_cast<uint64_t>(*available)),
                                           format_size(static_cast<uint64_t>(*total))));
  }
  for (std::string& grower : scene.finder.rivals().growers(episode.range))
    finding.evidence.push_back(std::move(grower));
}

// Pages are also evicted on purpose while memory is plentiful, as by DAMON, memory.reclaim or drop_caches.
bool is_machine_short(const Scene& scene, const Episode& episode) {
  const CounterHistory& counters = scene.counters();
  const auto total = counters.level("memory.total_bytes", episode.range.end);
  const auto is_low = [&](Time time) {
    return counters.level("memory.free_bytes", time) < total.value_or(0) / 8;
  };
  return is_low(episode.range.begin) || is_low(episode.range.end) ||
         counters.increase("memory.reclaim_stalls_total", episode.range) > 0;
}

// Such a wait is for the task's own writes, whatever others read meanwhile.
bool waits_for_its_writes(const Scene& scene, const Episode& episode) {
  return episode.cause.kind == TimeKind::disk &&
         passes_through(scene.replay().name(episode.cause.stack), FunctionRole::writes_files);
}

// A refault reads a page again that was evicted only lately. Reading a file for the first time is none.
std::optional<Finding> judge_thrashing(const Scene& scene, const Episode& episode) {
  constexpr double kLeastRefaultsPerSecond = 50;
  const double swapped = scene.counters().increase("memory.swap_ins_total", episode.range);
  const double again = std::max(scene.counters().increase("memory.refaults_total", episode.range), swapped);
  const auto disk = scene.finder.rivals().busiest_disk(episode.range);
  const double read =
      disk ? scene.counters().increase("disk." + disk->name + ".read_bytes_total", episode.range) : 0;
  if (again < kLeastRefaultsPerSecond * nanoseconds_in(episode.range) / 1e9 || again * kPageBytes < read / 4)
    return std::nullopt;
  const auto limit = scene.model().limits().memory(episode.victim->task, episode.range);
  if (waits_for_its_writes(scene, episode) || (!limit && !is_machine_short(scene, episode)))
    return std::nullopt;
  Finding finding = finding_for(
      scene, episode, FindingKind::thrashing,
      fmt::format("because {} is thrashing: what it needs does not fit in {}",
                  swapped > again / 2 ? "swap" : "the page cache",
                  limit ? "the memory limit of " + describe(*limit) : "the machine's memory"),
      limit ? limit->path : "machine",
      limit ? fmt::format("Raise {} of {}, or make it use less memory.", limit->setting, limit->name)
            : "Stop or limit the process that grew, or add memory.");
  finding.evidence.push_back(fmt::format("{} were read again soon after they had been evicted{}",
                                         format_count(static_cast<uint64_t>(again), "page"),
                                         disk ? ", from " + disk->name : ""));
  return finding;
}

std::optional<Finding> judge_shortage(const Scene& scene, const Episode& episode) {
  const TimeKind kind = episode.cause.kind;
  if (kind == TimeKind::compaction) {
    return finding_for(
        scene, episode, FindingKind::compaction,
        "in memory compaction, because free memory is too fragmented for the large pages that it asks for",
        "machine", "Set /sys/kernel/mm/transparent_hugepage/defrag to defer, or stop asking for huge pages.");
  }
  if (auto finding = judge_thrashing(scene, episode)) return finding;
  if (kind == TimeKind::reclaim) {
    return finding_for(
        scene, episode, FindingKind::reclaim,
        "in direct reclaim, because the machine is short of free memory", "machine",
        "Stop or limit the process that grew, add memory, or raise vm.watermark_scale_factor.");
  }
  if (kind != TimeKind::memory_limit) return std::nullopt;
  const auto limit = scene.model().limits().memory(episode.victim->task, episode.range);
  if (!limit) {
    return finding_for(scene, episode, FindingKind::memory_limit, "because its cgroup is at its memory limit",
                       "", "Raise the cgroup's memory limit, or make it use less memory.");
  }
  return finding_for(scene, episode, FindingKind::memory_limit,
                     fmt::format("because {} is over its memory limit ({} is {})", limit->name,
                                 limit->setting, limit->value),
                     limit->path,
                     fmt::format("Raise {} of {}, or make it use less memory.", limit->setting, limit->name));
}

}  // namespace

std::optional<Finding> judge_memory(const Scene& scene, const Episode& episode) {
  using enum TimeKind;
  const TimeKind kind = episode.cause.kind;
  if (kind != reclaim && kind != compaction && kind != memory_limit && kind != page_fault && kind != disk)
    return std::nullopt;
  std::optional<Finding> finding = judge_shortage(scene, episode);
  if (finding) add_memory_evidence(scene, episode, *finding);
  return finding;
}

}  // namespace kreel::analyzer
