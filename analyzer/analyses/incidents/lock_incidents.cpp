// Who held the lock that a thread waited for, and whether they wait for each other.
#include <fmt/core.h>

#include "analyzer/analyses/incidents/episode.h"
#include "analyzer/models/kernel/kernel_frames.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kLongestCycle = 16;
constexpr Duration kShortestDeadlock = 300ms;

// A standby process takes its lock first thing, and is meant to wait for it for ever.
bool is_standing_by(const Scene& scene, const Episode& episode) {
  constexpr double kStartUp = 50e6;
  const std::optional<Booking>& open = episode.victim->open;
  if (!open || open->range.end < episode.range.end || open->range.begin > episode.range.begin + 1s)
    return false;
  double worked = 0;
  for (const Booking& one : episode.victim->bookings) worked += one.basis == Basis::sample ? one.time : 0;
  return worked < kStartUp * scene.slowness();
}

// The wait of the account that overlaps `range` longest.
const LockWait* longest_wait(const Account& account, TimeRange range) {
  const auto overlap = [&](const LockWait& wait) { return length_of(intersection(wait.seen, range)); };
  const auto found = std::ranges::max_element(account.lock_waits, {}, overlap);
  return found != account.lock_waits.end() && overlap(*found) >= kShortestDeadlock && !found->is_shared
             ? &*found
             : nullptr;
}

Finding deadlock(const Scene& scene, const std::vector<std::pair<const Account*, const LockWait*>>& cycle,
                 TimeRange range) {
  std::vector<std::string> names;
  Finding finding{
      .kind = FindingKind::deadlock,
      .severity = Severity::critical,
      .weight = nanoseconds_in(range) / 1e9,
      .start = range.begin,
      .end = range.end,
      .tid = cycle.front().first->task.tid,
      .stack = scene.replay().name(cycle.front().second->stack),
      .command = {"why", "--pid", std::to_string(raw(cycle.front().first->task.tid))},
      .advice = "These tasks will not go on by themselves. Make the code take its locks in one order."};
  for (const auto& [account, wait] : cycle) {
    const std::string function =
        wait->lock < thread_notes::Lock::user_mutex ? culprit(scene.replay().name(wait->stack)) : "";
    names.push_back(describe(*account));
    finding.victims.push_back(account->task.tid);
    finding.evidence.push_back(fmt::format("{} waits{} for {} that {} holds", describe(*account),
                                           function.empty() ? "" : " in " + function, to_string(wait->lock),
                                           describe(*wait->holder)));
  }
  // Each host may see the cycle from another of its tasks.
  for (const auto& [account, wait] : cycle) {
    const std::string_view name = account->task.comm.view();
    if (finding.origin.empty() || name < finding.origin) finding.origin = name;
  }
  names.push_back(names.front());
  finding.summary = fmt::format("Deadlock for at least {}: {}", format_duration(length_of(range)),
                                join(names, " waits for "));
  return finding;
}

}  // namespace

std::optional<Finding> judge_lock(const Scene& scene, const Episode& episode) {
  const TimeCause& cause = episode.cause;
  // Without a look at the holder, a wait on a futex or for a signal may be by design.
  if (!is_lock(cause.kind) || (cause.kind == TimeKind::user_lock && !cause.lock)) return std::nullopt;
  if (cause.kind == TimeKind::file_lock && is_standing_by(scene, episode)) return std::nullopt;
  const FindingKind kind = cause.kind == TimeKind::kernel_lock ? FindingKind::kernel_lock
                           : cause.kind == TimeKind::user_lock ? FindingKind::user_lock
                                                               : FindingKind::file_lock;
  const std::string function =
      kind == FindingKind::kernel_lock ? culprit(scene.replay().name(cause.stack)) : "";
  const std::string_view lock = cause.lock                       ? to_string(cause.lock->lock)
                                : kind == FindingKind::file_lock ? "a file lock"
                                                                 : "a kernel lock";
  const std::string holder =
      cause.blocker == nullptr
          ? ""
          : fmt::format(" that {} {}held", describe(*cause.blocker), cause.is_inferred ? "probably " : "");
  const std::string resource = kind == FindingKind::user_lock || cause.blocker == nullptr
                                   ? fmt::format("{} {}", raw(episode.victim->task.pid), function)
                                   : std::to_string(raw(cause.blocker->task.pid));
  Finding finding = finding_for(
      scene, episode, kind,
      fmt::format("waiting{} for {}{}", function.empty() ? "" : " in " + function, lock, holder), resource,
      kind == FindingKind::user_lock ? "Hold that mutex for less time, or split it."
                                     : "Look at what the holder does while it has the lock.");
  if (kind != FindingKind::kernel_lock) finding.origin = episode.victim->task.comm.view();
  if (cause.blocker == nullptr) {
    finding.evidence.emplace_back("the trace does not show who held it");
    return finding;
  }
  finding.blocker = cause.blocker->task.tid;
  if (cause.lock) {
    finding.evidence.push_back(
        fmt::format("{} was {}", describe(*cause.blocker), describe_holder(*cause.lock, scene.replay())));
    if (cause.other_holders > 0) finding.evidence.push_back("it is a convoy on " + cause.by);
  }
  if (episode.victim->open && episode.victim->open->range.end == episode.range.end)
    finding.evidence.emplace_back("the lock was still held when the trace last showed it");
  constexpr double kFewWaits = 3;
  for (const auto& [account, link] : scene.finder.chain(cause)) {
    // Tasks that wait for each other many times are taking turns, and are not deadlocked.
    const bool takes_turns =
        link.blocker == episode.victim && link.count > kFewWaits && cause.count > kFewWaits;
    // A task's few samples may all show the same holder. So look for a convoy along the whole chain.
    if (link.kind == cause.kind && (link.other_holders > 0 || takes_turns)) {
      const std::string who = account == cause.blocker ? "its holder" : describe(*account);
      finding.evidence.push_back(fmt::format("{} is in a convoy on {}", who, link.by));
      break;
    }
    if (is_loss(link.kind) || link.kind == TimeKind::on_cpu)
      finding.evidence.push_back(fmt::format("meanwhile {} spent {} on '{}': {}", describe(*account),
                                             format_duration(to_duration(link.time)), to_string(link.kind),
                                             link.by));
  }
  return finding;
}

// Each wait was seen twice with no run between, and all of them overlap. So the cycle was whole at one time.
void find_deadlocks(const Scene& scene, std::vector<Finding>& findings) {
  for (const Account& first : scene.model().accounts()) {
    std::vector<std::pair<const Account*, const LockWait*>> cycle;
    TimeRange range = widened(scene.window, 30s);
    const Account* account = &first;
    while (const LockWait* wait = cycle.size() < kLongestCycle ? longest_wait(*account, range) : nullptr) {
      cycle.emplace_back(account, wait);
      range = intersection(range, wait->seen);
      account = wait->holder;
      if (account->number <= first.number) break;
    }
    const auto is_selected = [&](const auto& link) { return scene.model().is_selected(*link.first); };
    // A thread may lock a mutex twice on purpose, to wait until another thread unlocks it.
    const bool is_by_design = cycle.size() == 1 && cycle[0].second->lock >= thread_notes::Lock::user_mutex;
    if (!cycle.empty() && account == &first && !is_by_design &&
        scene.window.touches(range.begin, range.end) && std::ranges::any_of(cycle, is_selected)) {
      findings.push_back(deadlock(scene, cycle, range));
    }
  }
}

}  // namespace kreel::analyzer
