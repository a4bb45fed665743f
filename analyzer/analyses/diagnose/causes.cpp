#include "analyzer/analyses/diagnose/causes.h"

#include <algorithm>
#include <tuple>

#include "analyzer/models/kernel/kernel_frames.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// A finding can be explained only by one with the same role, or with a role earlier in this list.
enum class Role : uint8_t {
  holds_cpu,
  waits_for_other_cpu,
  disk,
  leak,
  blocked,
  starved,
  growth,
  message,
  other
};

Role role_of(const Finding& finding) {
  const FindingKind kind = finding.kind;
  if (kind == FindingKind::soft_lockup || kind == FindingKind::hard_lockup || kind == FindingKind::irq_off ||
      kind == FindingKind::slow_interrupt)
    return passes_through(finding.stack, FunctionRole::waits_for_other_cpu) ? Role::waits_for_other_cpu
                                                                            : Role::holds_cpu;
  if (kind == FindingKind::slow_disk) return Role::disk;
  if (kind == FindingKind::leak) return Role::leak;
  if (kind == FindingKind::hung_task || kind == FindingKind::blocked_task) return Role::blocked;
  if (kind == FindingKind::cpu_wait) return Role::starved;
  if (kind == FindingKind::growing_cache) return Role::growth;
  return kind == FindingKind::kernel_message ? Role::message : Role::other;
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
    case Role::holds_cpu:
    case Role::starved:
      return effect.cpu == cause.cpu && (covers_most(cause, effect) || covers_most(effect, cause));
    case Role::waits_for_other_cpu:
      return covers_most(cause, effect);
    case Role::disk:
    case Role::blocked:
      return ends_with(cause, effect);
    case Role::message:
      return cause.start <= effect.start && effect.start <= cause.end + 1s;
    default:
      return false;
  }
}

bool explains(const Candidate& earlier, const Candidate& later) {
  const Finding &cause = earlier.fault.cause, &effect = later.fault.cause;
  switch (earlier.role) {
    case Role::holds_cpu:
    case Role::waits_for_other_cpu:
      return held_cpu_explains(cause, later);
    case Role::disk:
      return later.role == Role::blocked && covers_most(cause, effect) &&
             (passes_through(effect.stack, FunctionRole::waits_for_disk) ||
              passes_through(effect.stack, FunctionRole::waits_for_file_system));
    case Role::leak:
      // Both weights measure bytes, and a small leak cannot explain a large cache.
      return later.role == Role::growth && covers_most(cause, effect) && cause.weight >= effect.weight / 4;
    case Role::blocked:
      return later.role == Role::blocked && covers_most(cause, effect) && cause.tid != Tid::unknown &&
             (effect.tid == cause.tid || was_woken_through(later.fault, cause.tid));
    default:
      return false;
  }
}

auto badness(const Finding& finding) { return std::tuple(finding.severity, finding.weight); }

// Within a role, prefer the task nearest the root of a waker chain, then findings from `lockup`.
bool is_tried_first(const Candidate& a, const Candidate& b) {
  const auto key = [](const Candidate& one) {
    const FindingKind kind = one.fault.cause.kind;
    return std::tuple(one.role, one.fault.wakers.size(),
                      kind == FindingKind::blocked_task || kind == FindingKind::slow_interrupt);
  };
  return key(a) != key(b) ? key(a) < key(b) : badness(a.fault.cause) > badness(b.fault.cause);
}

bool is_repeat(const Finding& first, const Finding& again) {
  // Leaks through one function are told apart by the rest of their stacks.
  if (first.kind != again.kind || first.kind == FindingKind::leak) return false;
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
  }
  std::vector<Fault> faults;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].root == i) faults.push_back(std::move(all[i].fault));
  }
  return faults;
}

void sort_worst_first(std::vector<Fault>& faults) {
  std::ranges::stable_sort(faults, std::greater{}, [](const Fault& fault) { return badness(fault.cause); });
}

}  // namespace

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
