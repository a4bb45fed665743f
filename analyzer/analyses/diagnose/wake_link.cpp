#include "analyzer/analyses/diagnose/wake_link.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/results/finding.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::string describe_waker(const WakeLink& link) {
  const std::string function = culprit(link.waker_stack);
  if (link.source != WakeSource::task && (function == "hrtimer_wakeup" || function == "process_timeout"))
    return "its timer ran out";
  const std::string who = link.source == WakeSource::task        ? name_and_tid(link.waker)
                          : link.source == WakeSource::softirq   ? "a softirq"
                          : link.source == WakeSource::interrupt ? "an interrupt"
                                                                 : "something unrecorded";
  return fmt::format("{} woke it{}", who, function.empty() ? "" : " from " + function);
}

}  // namespace

std::string describe(const WakeLink& link) {
  const std::string function = culprit(link.sleeper_stack);
  return fmt::format("{} slept {}{} (state {}), until {}", name_and_tid(link.sleeper),
                     format_duration(link.slept), function.empty() ? "" : " in " + function,
                     to_string(link.state), describe_waker(link));
}

}  // namespace kreel::analyzer
