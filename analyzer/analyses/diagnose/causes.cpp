#include "analyzer/analyses/diagnose/causes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/results/time_ranges.h"
#include "format/base/contains.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// A finding can be explained only by one with the same role, or with a role earlier in this list.
enum class Role : uint8_t {
  holds_cpu,
  waits_for_other_cpu,
  out_of_memory,
  thrashing,
  limit,
  storm,
  real_time,
  stuck_disk,
  file_system,
  disk,
  shares_cpu,
  deadlock,
  lock,
  listen_queue,
  drops,
  retransmits,
  leak,
  blocked,
  starved,
  growth,
  message,
  other
};

Role role_of(const Finding& finding) {
  using enum FindingKind;
  static const std::map<Role, std::vector<FindingKind>> kinds{
      {Role::holds_cpu, {soft_lockup, hard_lockup, irq_off, slow_interrupt, softirqs_off}},
      {Role::out_of_memory, {out_of_memory}},
      {Role::thrashing, {thrashing}},
      {Role::limit, {cpu_quota, memory_limit, reclaim, compaction, io_limit, frozen_file_system}},
      {Role::storm, {fork_storm, interrupt_storm, steal}},
      {Role::real_time, {real_time}},
      {Role::stuck_disk, {stuck_disk}},
      {Role::file_system, {dirty_throttling, journal}},
      {Role::disk, {slow_disk}},
      {Role::shares_cpu, {noisy_neighbour, cpu_shortage}},
      {Role::deadlock, {deadlock}},
      {Role::lock, {kernel_lock, user_lock, file_lock}},
      {Role::listen_queue, {listen_overflow}},
      {Role::drops, {packet_drops}},
      {Role::retransmits, {retransmits}},
      {Role::leak, {leak}},
      {Role::blocked, {hung_task, blocked_task}},
      {Role::starved, {cpu_wait}},
      {Role::growth, {growing_cache, growing_memory}},
      {Role::message, {kernel_message}}};
  const auto found =
      std::ranges::find_if(kinds, [&](const auto& entry) { return is_one_of(finding.kind, entry.second); });
  const Role role = found != kinds.end() ? found->first : Role::other;
  return role == Role::holds_cpu && passes_through(finding.stack, FunctionRole::waits_for_other_cpu)
             ? Role::waits_for_other_cpu
             : role;
}

Duration length(const Finding& finding) { return elapsed(finding.start, finding.end); }

Duration overlap(const Finding& a, const Finding& b) {
  return elapsed(std::max(a.start, b.start), std::min(a.end, b.end));
}

bool covers_most(const Finding& cause, const Finding& effect) {
  return overlap(cause, effect) > Duration::zero() && overlap(cause, effect) >= length(effect) / 2;
}

// A wait that lasts through a lockup and ends when the lockup ends was very likely caused by it.
bool ends_with(const Finding& cause, const Finding& effect) {
  const Duration slack = std::max<Duration>(100ms, length(cause) / 10);
  return covers_most(cause, effect) && std::chrono::abs(effect.end - cause.end) <= slack;
}

bool was_woken_through(const Fault& effect, Tid tid) {
  return std::ranges::any_of(effect.wakers, [&](const WakeLink& link) { return link.waker.tid == tid; });
}

struct Candidate {
  Fault fault;
  Role role;
  size_t root = 0;  // the index of the finding that it is listed under, or its own index
};

bool held_cpu_explains(const Finding& cause, const Candidate& candidate) {
  const Finding& effect = candidate.fault.cause;
  switch (candidate.role) {
    case Role::starved:
      // A wait that was only sampled names no CPU.
      if (effect.cpu == Cpu::none) return covers_most(cause, effect);
      if (effect.may_be_other_cpu && covers_most(cause, effect)) return true;
      [[fallthrough]];
    case Role::holds_cpu:
      return effect.cpu == cause.cpu && (covers_most(cause, effect) || covers_most(effect, cause));
    case Role::waits_for_other_cpu:
      return covers_most(cause, effect);
    case Role::storm:
    case Role::real_time:
    case Role::shares_cpu:
      return covers_most(cause, effect);
    case Role::stuck_disk:
    case Role::file_system:
    case Role::disk:
    case Role::lock:
    case Role::blocked:
      return ends_with(cause, effect);
    case Role::message:
      return cause.start <= effect.start && effect.start <= cause.end + 1s;
    default:
      return false;
  }
}

// Counters are read about once a second, so the times of findings that rest on them are that rough.
bool is_at_about_that_time(const Finding& cause, const Finding& effect) {
  return widened({cause.start, cause.end}, 2s).touches(effect.start, effect.end);
}

bool is_about_memory(FindingKind kind) {
  using enum FindingKind;
  return is_one_of(kind, {out_of_memory, thrashing, memory_limit, reclaim, compaction});
}

bool incident_explains(const Candidate& earlier, const Candidate& later) {
  const Finding &cause = earlier.fault.cause, &effect = later.fault.cause;
  if (!is_at_about_that_time(cause, effect)) return false;
  const bool has_same_resource = !cause.resource.empty() && cause.resource == effect.resource;
  const bool has_same_victim = is_one_of(effect.tid, cause.victims);
  const bool is_of_disk = later.role >= Role::stuck_disk && later.role <= Role::disk;
  if (cause.kind == effect.kind &&
      (has_same_resource || (!cause.resource.empty() && effect.resource.empty())))
    return true;
  if (is_one_of(effect.blocker, cause.victims) && covers_most(cause, effect)) return true;
  if (later.role == Role::blocked || later.role == Role::starved) {
    const bool is_about_cpu = cause.kind == FindingKind::cpu_quota ||
                              is_one_of(earlier.role, {Role::storm, Role::real_time, Role::shares_cpu});
    if (has_same_victim && is_about_cpu == (later.role == Role::starved)) return true;
  }
  switch (earlier.role) {
    case Role::out_of_memory:
      return is_about_memory(effect.kind);
    case Role::thrashing:
      return is_about_memory(effect.kind) || later.role == Role::disk;
    case Role::limit:
      return has_same_victim && (is_about_memory(cause.kind) ? is_about_memory(effect.kind) || is_of_disk
                                 : cause.kind == FindingKind::cpu_quota ? later.role == Role::shares_cpu
                                                                        : is_of_disk);
    case Role::storm:
    case Role::real_time:
    case Role::shares_cpu:
      return (later.role == Role::shares_cpu && (earlier.role != Role::shares_cpu || has_same_victim)) ||
             later.role == Role::starved || (later.role == Role::storm && cause.kind == effect.kind);
    case Role::stuck_disk:
    case Role::file_system:
      return is_of_disk && (has_same_resource || has_same_victim);
    case Role::deadlock:
      return later.role == Role::lock && (has_same_victim || is_one_of(effect.blocker, cause.victims));
    case Role::listen_queue:
    case Role::drops:
      return later.role == Role::drops || later.role == Role::retransmits;
    default:
      return false;
  }
}

bool explains(const Candidate& earlier, const Candidate& later) {
  const Finding &cause = earlier.fault.cause, &effect = later.fault.cause;
  if (incident_explains(earlier, later)) return true;
  switch (earlier.role) {
    case Role::holds_cpu:
    case Role::waits_for_other_cpu:
      return held_cpu_explains(cause, later);
    case Role::stuck_disk:
    case Role::file_system:
    case Role::disk:
      return later.role == Role::blocked && covers_most(cause, effect) &&
             (passes_through(effect.stack, FunctionRole::waits_for_disk) ||
              passes_through(effect.stack, FunctionRole::waits_for_file_system));
    case Role::leak:
      // One function can fill several caches, and the advice names it.
      if (later.role == Role::leak) return !cause.advice.empty() && cause.advice == effect.advice;
      // Both weights measure bytes, and a small leak cannot explain a large cache.
      return later.role == Role::growth && effect.tid == Tid::unknown && covers_most(cause, effect) &&
             cause.weight >= effect.weight / 4;
    case Role::blocked:
      return later.role == Role::blocked && covers_most(cause, effect) && cause.tid != Tid::unknown &&
             (effect.tid == cause.tid || was_woken_through(later.fault, cause.tid));
    default:
      return false;
  }
}

// Memory growth only predicts harm, so it ranks below other findings of the same severity.
auto badness(const Finding& finding) {
  return std::tuple(finding.severity, role_of(finding) != Role::growth, finding.weight);
}

// Within a role, prefer a finding that names its victim, then the task nearest the root of a waker chain,
// then findings from `lockup`.
bool is_tried_first(const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& one) {
    const FindingKind kind = one.fault.cause.kind;
    return std::tuple(one.role, one.fault.cause.victims.empty(), one.fault.wakers.size(),
                      is_one_of(kind, {FindingKind::blocked_task, FindingKind::slow_interrupt}));
  };
  return key(a) != key(b) ? key(a) < key(b) : badness(a.fault.cause) > badness(b.fault.cause);
}

bool is_repeat(const Finding& first, const Finding& again) {
  // Leaks through one function are told apart by the rest of their stacks.
  if (first.kind != again.kind || first.kind == FindingKind::leak) return false;
  if (!first.resource.empty()) return first.resource == again.resource;
  const std::string function = culprit(first.stack);
  return !function.empty() && function == culprit(again.stack);
}

std::vector<Fault> put_under_causes(std::vector<Fault> findings) {
  std::vector<Candidate> all;
  for (Fault& finding : findings) {
    const Role role = role_of(finding.cause);
    all.push_back({std::move(finding), role});
  }
  std::ranges::stable_sort(all, is_tried_first);
  for (size_t i = 0; i < all.size(); ++i) {
    size_t cause = 0;
    while (cause < i && !explains(all[cause], all[i])) ++cause;
    all[i].root = cause < i ? all[cause].root : i;
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].root == i) continue;
    Fault& root = all[all[i].root].fault;
    const Finding& effect = all[i].fault.cause;
    root.cause.severity = std::max(root.cause.severity, effect.severity);
    root.effects.push_back(effect);
    if (root.wakers.empty() && !root.cause.victims.empty() && effect.tid == root.cause.tid)
      root.wakers = all[i].fault.wakers;
  }
  std::vector<Fault> faults;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].root == i) faults.push_back(std::move(all[i].fault));
  }
  return faults;
}

}  // namespace

void sort_worst_first(std::vector<Fault>& faults) {
  std::ranges::stable_sort(faults, std::greater{}, [](const Fault& fault) { return badness(fault.cause); });
}

std::vector<Fault> rank_by_cause(std::vector<Fault> findings) {
  std::vector<Fault> causes = put_under_causes(std::move(findings)), faults;
  sort_worst_first(causes);
  for (Fault& fault : causes) {
    const auto first =
        std::ranges::find_if(faults, [&](const Fault& one) { return is_repeat(one.cause, fault.cause); });
    if (first == faults.end()) {
      faults.push_back(std::move(fault));
      continue;
    }
    first->repeats.push_back({fault.cause.start, fault.cause.end});
    first->cause.weight += fault.cause.weight;
    first->effects.insert(first->effects.end(), fault.effects.begin(), fault.effects.end());
  }
  sort_worst_first(faults);
  return faults;
}

}  // namespace kreel::analyzer
