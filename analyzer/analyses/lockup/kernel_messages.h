// Parses the lockup reports in the kernel's console messages.
#pragma once

#include <optional>
#include <string>

#include "analyzer/analyses/lockup/lockup.h"

namespace kreel::analyzer {

struct KernelMessage {
  Time time{};
  std::string text;
  // The lockup that it reports, with the implied start. Empty for a stall that matches no LockupKind.
  std::optional<Lockup> claim;
};

// Returns nothing for a message on any other subject. The kernel does not say how long a hard lockup has
// lasted, so `hard_limit`, the kernel's threshold, is used as its duration.
std::optional<KernelMessage> parse_kernel_message(Time time, std::string_view text, Duration hard_limit);

// Marks the lockups that the kernel also reported, and adds those that only the kernel saw. A hung task that
// the kernel reported moves from `blocked_at_end` to `lockups`.
void match_kernel_messages(const std::vector<KernelMessage>& messages, std::vector<Lockup>& lockups,
                           std::vector<Lockup>& blocked_at_end);

}  // namespace kreel::analyzer
