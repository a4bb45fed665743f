// The kernel's own complaints about lockups, from its console.
#pragma once

#include <optional>
#include <string>

#include "analyzer/analyses/lockup/lockup.h"

namespace kreel::analyzer {

struct KernelMessage {
  Time time{};
  std::string text;
  // What it says, with the start that it implies. Nothing for a stall that kreel has no kind for.
  std::optional<Lockup> claim;
};

// Nothing for a message about anything else. The kernel does not say how long a hard lockup has lasted, only
// that it is `hard_limit` or more.
std::optional<KernelMessage> parse_kernel_message(Time time, std::string_view text, Duration hard_limit);

// Marks the lockups that the kernel reported, and adds those that only the kernel saw. A hung task that it
// reported moves from `glimpsed` to `lockups`.
void match_kernel_messages(const std::vector<KernelMessage>& messages, std::vector<Lockup>& lockups,
                           std::vector<Lockup>& glimpsed);

}  // namespace kreel::analyzer
