#include "analyzer/analyses/lockup/kernel_messages.h"

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/limits.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kLongestText = 512;

std::string_view after(std::string_view text, std::string_view marker) {
  return contains(text, marker) ? text.substr(text.find(marker) + marker.size()) : std::string_view();
}

std::optional<uint32_t> number_after(std::string_view text, std::string_view marker) {
  const std::string_view rest = after(text, marker);
  return to_integer<uint32_t>(rest.substr(0, rest.find_first_not_of("0123456789")));
}

// "NAME:TID"
std::optional<Task> parse_task(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto tid =
      colon == std::string_view::npos ? std::nullopt : to_integer<int32_t>(text.substr(colon + 1));
  return tid ? std::optional(Task{.tid = Tid{*tid}, .comm = Comm(text.substr(0, colon))}) : std::nullopt;
}

std::optional<Lockup> parse_claim(std::string_view text, Duration hard_limit) {
  Lockup claim;
  std::optional<uint32_t> cpu, seconds;
  if (contains(text, "BUG: soft lockup - CPU#")) {
    cpu = number_after(text, "CPU#");
    seconds = number_after(text, "stuck for ");
    const std::string_view task = after(text, "s! [");
    claim.task = parse_task(task.substr(0, task.rfind(']')));
  } else if (contains(text, "hard LOCKUP on cpu ")) {
    claim.kind = LockupKind::hard;
    cpu = number_after(text, "LOCKUP on cpu ");
  } else if (contains(text, "INFO: task ") && contains(text, " blocked ")) {
    // "blocked for more than", or on newer kernels also "blocked in I/O wait for more than"
    const std::string_view rest = after(text, "INFO: task ");
    const size_t verb = rest.rfind(" blocked ");
    seconds =
        verb != std::string_view::npos ? number_after(rest.substr(verb), " for more than ") : std::nullopt;
    claim.kind = LockupKind::hung_task;
    if (seconds) claim.task = parse_task(rest.substr(0, verb));
  }
  const bool is_whole =
      claim.kind == LockupKind::hung_task ? claim.task.has_value() : cpu && *cpu < limits::kCpus;
  if (!is_whole) return std::nullopt;
  if (cpu) claim.cpu = Cpu{*cpu};
  claim.duration = seconds ? std::chrono::seconds(*seconds) : hard_limit;
  return claim;
}

bool is_about(const Lockup& claim, const Lockup& lockup) {
  // The kernel prints the message during the lockup, or at the first interrupt after it.
  constexpr Duration kSlack = std::chrono::seconds(1);
  const bool is_later = lockup.start > claim.end() && !lockup.began_earlier;
  if (is_later || lockup.end() + kSlack < claim.start + claim.duration / 2) return false;
  if (claim.kind != LockupKind::hung_task)
    return lockup.kind != LockupKind::hung_task && lockup.cpu == claim.cpu;
  return lockup.kind == LockupKind::hung_task && lockup.task && lockup.task->tid == claim.task->tid;
}

}  // namespace

std::optional<KernelMessage> parse_kernel_message(Time time, std::string_view text, Duration hard_limit) {
  text = trim(text.substr(0, kLongestText));
  std::optional<Lockup> claim = parse_claim(text, hard_limit);
  const bool is_other_stall =
      (contains(text, "rcu") && contains(text, "detected") && contains(text, "stall")) ||
      contains(text, "workqueue lockup") || contains(text, "Kernel panic");
  if (!claim && !is_other_stall) return std::nullopt;
  if (claim) {
    claim->duration = std::min(claim->duration, time.time_since_epoch());
    claim->start = time - claim->duration;
    claim->kernel_reported = true;
    claim->doubt = "only the kernel's message shows it";
  }
  return KernelMessage{time, std::string(text), std::move(claim)};
}

void match_kernel_messages(const std::vector<KernelMessage>& messages, std::vector<Lockup>& lockups,
                           std::vector<Lockup>& blocked_at_end) {
  // Start with the latest message: the kernel reports a lockup repeatedly, with a longer duration each time.
  for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
    if (!message->claim) continue;
    Lockup* longest = nullptr;
    for (Lockup& lockup : lockups) {
      if (is_about(*message->claim, lockup) && (longest == nullptr || lockup.duration > longest->duration))
        longest = &lockup;
    }
    if (longest != nullptr) {
      longest->kernel_reported = true;
      continue;
    }
    Lockup& added = lockups.emplace_back(*message->claim);
    const auto seen =
        std::ranges::find_if(blocked_at_end, [&](const Lockup& task) { return is_about(added, task); });
    if (seen == blocked_at_end.end()) continue;
    added.task = seen->task;
    added.stacks = seen->stacks;
    added.ongoing = true;
    added.doubt = "it may have run between the kernel's message and the last look at it";
    blocked_at_end.erase(seen);
  }
}

}  // namespace kreel::analyzer
