// Why a thread did not get a CPU.
#include <fmt/core.h>

#include "analyzer/analyses/incidents/episode.h"
#include "analyzer/replay/bare_metal.h"
#include "format/base/units.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// A client and its server take turns within microseconds, however busy they are.
constexpr double kNeighbourWait = 2e6, kShortageWait = 10e6;
// With five tasks ready for each CPU, each waits for this share of its time.
constexpr double kShortageShare = 0.8;

bool is_real_time(const Account* account) { return account->priority <= thread_notes::kLeastRealTime; }

std::optional<Finding> judge_real_time(const Scene& scene, const Episode& episode,
                                       const Tally<const Account*>& users) {
  Tally<const Account*> urgent;
  for (const auto& [account, time] : users.ranked(SIZE_MAX)) {
    if (is_real_time(account) && account->priority < episode.victim->priority) urgent.add(account, time);
  }
  if (urgent.total() < 0.6 * episode.cause.time) return std::nullopt;
  const Account& hog = *urgent.top();
  Finding finding = finding_for(
      scene, episode, FindingKind::real_time,
      fmt::format("because the real-time task {} kept its CPU", describe(hog)),
      std::to_string(raw(hog.task.tid)),
      fmt::format("Make {} sleep, give it a CPU of its own, or take its real-time priority away with "
                  "'chrt --other -p 0 {}'.",
                  hog.task.comm.view(), raw(hog.task.tid)));
  finding.origin = hog.task.comm.view();
  return finding;
}

// A neighbour is noisy if it takes much more than the victim's whole cgroup gets. Two equals just share.
std::optional<Finding> judge_neighbour(const Scene& scene, const Episode& episode,
                                       const Tally<const Account*>& users) {
  const Cgroup* own = episode.victim->task.cgroup;
  if (own == nullptr || episode.mean_wait_ns() < kNeighbourWait) return std::nullopt;
  Tally<std::string> cgroups;
  double got = 0;
  for (const auto& [account, time] : users.ranked(SIZE_MAX)) {
    const Cgroup* other = account->task.cgroup;
    if (other != nullptr) other->path() == own->path() ? void(got += time) : cgroups.add(other->path(), time);
  }
  for (const TimePart& part : scene.model().parts(*episode.victim, TimeWeights(episode.range)))
    got += part.state == TaskState::running ? part.time : 0;
  if (cgroups.empty()) return std::nullopt;
  const auto [path, taken] = cgroups.ranked(1).front();
  if (taken < 0.5 * episode.cause.time || taken < 2 * got) return std::nullopt;
  const std::string name = scene.model().limits().name_of(path);
  return finding_for(
      scene, episode, FindingKind::noisy_neighbour,
      fmt::format("waiting for a CPU, because a neighbour took it: {}", episode.cause.by), path,
      fmt::format("Raise cpu.weight of {}, or give {} a cpu.max or other CPUs.", own->name(), name));
}

// In a shortage, those who had the CPU wait for it most of the time too. Otherwise only the victim was
// unlucky, or one task kept the CPU.
bool is_crowded(const Scene& scene, const Episode& episode, const Tally<const Account*>& users) {
  constexpr size_t kMostUsers = 32;
  double ran = 0, waited = 0;
  for (const auto& [account, time] : users.ranked(kMostUsers)) {
    for (const TimePart& part : scene.model().parts(*account, TimeWeights(episode.range))) {
      ran += part.state == TaskState::running ? part.time : 0;
      waited += part.kind == TimeKind::cpu_wait ? part.time : 0;
    }
  }
  return ran > 0 && waited >= 3 * ran;
}

std::optional<Finding> judge_wait(const Scene& scene, const Episode& episode) {
  if (episode.victim->priority > thread_notes::kUsualPriority) return std::nullopt;
  const Tally<const Account*> users = scene.finder.rivals().cpu_users(episode.cause.parts);
  if (auto finding = judge_real_time(scene, episode, users)) return finding;
  if (is_kernel_worker(*episode.victim)) return std::nullopt;
  if (auto finding = judge_neighbour(scene, episode, users)) return finding;
  // Healthy machines are crowded for a moment too, as when timers start many jobs at once.
  if (length_of(episode.range) < 3 * scene.least_harm()) return std::nullopt;
  if (episode.share() < kShortageShare || episode.mean_wait_ns() < kShortageWait ||
      !is_crowded(scene, episode, users))
    return std::nullopt;
  const size_t cpus = scene.replay().info().cpus.size();
  const double idle = scene.counters().increase("cpu.idle_ns", episode.range) / nanoseconds_in(episode.range);
  Finding finding =
      finding_for(scene, episode, FindingKind::cpu_shortage,
                  "waiting for a CPU, because there are too few CPUs for the tasks that want one", "cpus",
                  "Run fewer tasks at once, lower the priority of batch work, or add CPUs.");
  finding.evidence.push_back("the CPUs ran " + episode.cause.by);
  if (const auto ready =
          scene.counters().level("cpu.running", episode.range.begin + length_of(episode.range) * 3 / 4))
    finding.evidence.push_back(
        fmt::format("{} tasks were ready to run on {}", *ready, format_count(cpus, "CPU")));
  if (idle >= 0.5)
    finding.evidence.push_back(
        fmt::format("{:.1f} CPUs were idle meanwhile, so check the tasks' affinity and cpuset", idle));
  return finding;
}

}  // namespace

std::optional<Finding> judge_cpu(const Scene& scene, const Episode& episode) {
  if (episode.cause.kind == TimeKind::interrupt) {
    return finding_for(scene, episode, FindingKind::interrupt_storm,
                       "to softirqs on its CPU: " + episode.cause.by, "softirqs",
                       "Spread the device's interrupts over other CPUs, or move the task away from them.");
  }
  if (episode.cause.kind == TimeKind::cpu_wait) {
    std::optional<Finding> finding = judge_wait(scene, episode);
    if (finding)
      finding->evidence.push_back("each wait took " + format_duration(to_duration(episode.mean_wait_ns())) +
                                  " on average");
    return finding;
  }
  if (episode.cause.kind != TimeKind::throttled || episode.victim->priority > thread_notes::kUsualPriority)
    return std::nullopt;
  const auto limit = scene.model().limits().cpu(episode.victim->task, episode.range);
  if (!limit) return std::nullopt;
  Finding finding = finding_for(
      scene, episode, FindingKind::cpu_quota,
      fmt::format("because {} was throttled at its CPU quota (cpu.max is {})", limit->name, limit->value),
      limit->path, fmt::format("Raise or remove the CPU limit of {}, or make it do less.", limit->name));
  finding.evidence.push_back(fmt::format(
      "the cgroup was throttled for about {} meanwhile, so it is inferred that the task waited for its quota",
      format_duration(
          to_duration(scene.model().limits().throttled_time(episode.victim->task, episode.range)))));
  return finding;
}

// Most kernels do not account the time of interrupts, and CPU samples cannot see it. So this goes by their
// rate.
void find_interrupt_storms(const Scene& scene, std::vector<Finding>& findings) {
  // In a virtual machine, the host takes part in each interrupt.
  const double storm = (is_bare_metal(scene.replay().info()) ? 100'000 : 50'000) / scene.slowness();
  for (const CounterSeries* series : scene.counters().with_prefix("interrupts.")) {
    const std::string_view own = series->counter.own_name(), name = own.substr(0, own.rfind('.'));
    // These only wake tasks on other CPUs.
    if (name == "RES" || name == "CAL") continue;
    const auto rate = [&](TimeRange range) {
      return CounterHistory::increase(*series, range) / nanoseconds_in(range) * 1e9;
    };
    for (const TimeRange range : CounterHistory::stretches(
             *series, scene.window, [&](TimeRange step) { return rate(step) >= storm; })) {
      if (length_of(range) < scene.least_harm()) continue;
      findings.push_back(finding_for(
          scene, range, FindingKind::interrupt_storm,
          fmt::format("One CPU took a storm of {} interrupts a second from {} for {}",
                      format_count(static_cast<uint64_t>(rate(range))),
                      name == "LOC" ? "its local timer (LOC)" : name, format_duration(length_of(range))),
          "Find the line in /proc/interrupts, and check that device or timer; or keep tasks off its CPU.",
          series->counter.name));
    }
  }
}

void find_steal(const Scene& scene, std::vector<Finding>& findings) {
  const CounterSeries* stolen = scene.counters().find("cpu.steal_ns");
  if (stolen == nullptr) return;
  const auto is_much = [&](TimeRange step) {
    return stolen_share(scene.counters(), step) >= 0.25 &&
           CounterHistory::increase(*stolen, step) >= 0.25 * nanoseconds_in(step);
  };
  for (const TimeRange range : CounterHistory::stretches(*stolen, scene.window, is_much)) {
    const Duration lost = to_duration(CounterHistory::increase(*stolen, range));
    if (lost < 2 * scene.least_harm()) continue;
    findings.push_back(finding_for(
        scene, range, FindingKind::steal,
        fmt::format("The hypervisor stole {} of CPU time in {}, which is {:.0f}% of what the tasks wanted",
                    format_duration(lost), format_duration(length_of(range)),
                    100 * stolen_share(scene.counters(), range)),
        "Check the virtual machine's CPU credits and limits, or move it to a host with less load.",
        "cpu.steal_ns"));
  }
}

}  // namespace kreel::analyzer
