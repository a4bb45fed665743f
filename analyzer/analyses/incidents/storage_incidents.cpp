// Why a thread waited for a disk or a file system.
#include <fmt/core.h>

#include "analyzer/analyses/incidents/episode.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// A rotating disk serves a request in about 10 ms, and a few times that with a queue.
constexpr double kSlowService = 15e6, kSlowLatency = 50e6;
// A healthy commit takes a few writes and a flush.
constexpr double kSlowCommit = 50e6;
// A task that moves this many bytes a second by itself is as fast as its disk allows.
constexpr double kStreamingRate = 20e6;

// The length of the wait that a moment of waiting is typically in. Many quick waits do not hide the slow
// ones.
double typical_wait_ns(std::span<const TimePart> parts) {
  double sum = 0;
  for (const TimePart& part : parts) sum += part.time * part.time / std::max(part.count, 1.0);
  return sum / std::max(time_of(parts), 1.0);
}

// Samples give only the mean of a thread's waits, which many quick waits pull down. So if the disk is slow,
// this also considers the waits that were seen directly, and the time of one request.
double typical_commit_ns(const TimeCause& cause, const DiskLoad* slow_disk) {
  const double typical = typical_wait_ns(cause.parts);
  if (slow_disk == nullptr || !cause.is_estimated) return typical;
  std::vector<TimePart> seen = cause.parts;
  std::erase_if(seen, [](const TimePart& part) { return part.is_estimated; });
  return std::max({typical, typical_wait_ns(seen), slow_disk->latency_ns()});
}

double disk_time_in(const Scene& scene, const Episode& episode) {
  std::vector<TimePart> parts = scene.model().parts(*episode.victim, TimeWeights(episode.range));
  std::erase_if(parts, [](const TimePart& part) { return part.kind != TimeKind::disk; });
  return time_of(parts);
}

double bytes_per_second(const DiskLoad& disk, TimeRange range) {
  return disk.bytes / nanoseconds_in(range) * 1e9;
}

std::string load_text(const DiskLoad& disk, TimeRange range) {
  return fmt::format(
      "it is inferred that the task waited for {}, which was {:.0f}% busy and moved {} a second ({})",
      disk.name, std::min(100.0, 100 * disk.busy_ns / nanoseconds_in(range)),
      format_size(static_cast<uint64_t>(bytes_per_second(disk, range))), disk.speed_text());
}

std::optional<Finding> judge_disk(const Scene& scene, const Episode& episode, const DiskLoad& disk,
                                  const Tally<const Account*>& users) {
  // A request that never ends keeps the disk busy too, however quick the others were.
  const bool serves_slowly = disk.requests >= 5 && disk.busy_ns / disk.requests >= kSlowService &&
                             disk.latency_ns() >= kSlowService / 2;
  const bool is_slow = disk.latency_ns() >= kSlowLatency || serves_slowly;
  const bool is_own_load = users.empty() || users.top()->task.pid == episode.victim->task.pid;
  if (!is_slow || disk.requests < 1 ||
      (is_own_load && bytes_per_second(disk, episode.range) >= kStreamingRate))
    return std::nullopt;
  const std::string latency = format_duration(to_duration(disk.latency_ns()));
  if (is_own_load || disk.busy_ns < 0.8 * nanoseconds_in(episode.range)) {
    Finding finding = finding_for(
        scene, episode, FindingKind::slow_disk,
        fmt::format("because the disk {} is slow: a request takes {}", disk.name, latency), disk.name,
        fmt::format("Check the health of {}, and the limits that its provider sets.", disk.name));
    // The task that loads the disk ranks below one that suffers from it.
    if (is_own_load) finding.weight /= 2;
    return finding;
  }
  return finding_for(scene, episode, FindingKind::slow_disk,
                     fmt::format("because the disk {} is saturated, most of all by {}: a request takes {}",
                                 disk.name, describe(*users.top(), true), latency),
                     disk.name,
                     fmt::format("Limit the I/O of {} with io.max or ionice, or move it to another disk.",
                                 users.top()->task.comm.view()));
}

}  // namespace

std::optional<Finding> judge_storage(const Scene& scene, const Episode& episode) {
  using enum TimeKind;
  const TimeKind kind = episode.cause.kind;
  if (kind == frozen) {
    return finding_for(scene, episode, FindingKind::frozen_file_system,
                       "because the file system that it writes to is frozen", "frozen",
                       "Find the backup or snapshot that froze it. 'fsfreeze --unfreeze' thaws it.");
  }
  if (const auto limit =
          kind == io_limit ? scene.model().limits().io(episode.victim->task, episode.range) : std::nullopt) {
    Finding finding = finding_for(
        scene, episode, FindingKind::io_limit,
        fmt::format("because {} is at its I/O limit (io.max is {})", limit->name, limit->value), limit->path,
        fmt::format("Raise io.max of {}, or make it read and write less.", limit->name));
    finding.evidence.emplace_back("this is inferred, because the cgroup's I/O ran at about that rate");
    return finding;
  }
  if (kind != disk && kind != page_fault && kind != writeback && kind != journal) return std::nullopt;
  const std::optional<DiskLoad> load = scene.finder.rivals().busiest_disk(episode.range);
  const Tally<const Account*> users =
      load ? scene.finder.rivals().disk_users(*load, episode.range) : Tally<const Account*>();
  const std::string name = load ? load->name : "its disk";
  std::optional<Finding> finding = load ? judge_disk(scene, episode, *load, users) : std::nullopt;
  const double commit =
      kind == journal ? typical_commit_ns(episode.cause, load && finding ? &*load : nullptr) : 0;
  if (kind == writeback) {
    finding = finding_for(
        scene, episode, FindingKind::dirty_throttling,
        fmt::format("in dirty-page throttling, because files are written faster than {} takes them", name),
        name, "Write less or to a faster disk, or check vm.dirty_bytes and vm.dirty_ratio.");
  } else if (commit >= kSlowCommit) {
    finding =
        finding_for(scene, episode, FindingKind::journal,
                    fmt::format("waiting for journal commits on {}, about {} each", name,
                                format_duration(to_duration(commit))),
                    name, "Move other writers off this file system, sync less often, or use a faster disk.");
    // A sync waits for its data and then for the commit. Both count for the rank of its task.
    finding->weight *= 1 + disk_time_in(scene, episode) / episode.cause.time;
  }
  if (finding && load) finding->evidence.push_back(load_text(*load, episode.range));
  if (finding && !users.empty()) finding->evidence.push_back("it was loaded by " + describe_users(users));
  return finding;
}

void find_stuck_disks(const Scene& scene, std::vector<Finding>& findings) {
  constexpr std::string_view kInFlight = ".in_flight";
  for (const CounterSeries* series : scene.counters().with_prefix("disk.")) {
    if (!series->counter.name.ends_with(kInFlight)) continue;
    const std::string prefix = series->counter.name.substr(0, series->counter.name.size() - kInFlight.size());
    // The time of all requests is added when they end. Unlike the counts, it includes flushes and discards.
    const auto is_stuck = [&](TimeRange step) {
      return CounterHistory::level(*series, step.begin) > 0 && CounterHistory::level(*series, step.end) > 0 &&
             scene.counters().increase(prefix + ".reads_total", step) +
                     scene.counters().increase(prefix + ".writes_total", step) +
                     scene.counters().increase(prefix + ".wait_ns", step) ==
                 0;
    };
    for (const TimeRange range : CounterHistory::stretches(*series, scene.window, is_stuck)) {
      if (length_of(range) < scene.least_harm() * 3 / 2) continue;
      const std::string name = prefix.substr(prefix.find('.') + 1);
      Finding finding = finding_for(
          scene, range, FindingKind::stuck_disk,
          fmt::format(
              "A request to the disk {} did not end: it had {} and completed none for at least {}", name,
              format_count(static_cast<uint64_t>(CounterHistory::level(*series, range.begin)), "request"),
              format_duration(length_of(range))),
          fmt::format("Check the kernel's log for {}, and the path to the device.", name), prefix);
      finding.severity = Severity::critical;
      finding.resource = name;
      for (const auto& [account, time] : scene.finder.rivals().disk_users({name}, range).ranked(64)) {
        if (finding.victims.empty())
          finding.evidence.push_back(describe(*account, true) + " waited for a disk meanwhile");
        finding.victims.push_back(account->task.tid);
      }
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace kreel::analyzer
