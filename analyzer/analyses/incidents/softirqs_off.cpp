#include "analyzer/analyses/incidents/softirqs_off.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/units.h"
#include "format/system/kernel/common_flags.h"

namespace kreel::analyzer {

using namespace std::chrono_literals;

SoftirqsOff::SoftirqsOff(Replay& replay) : replay_(replay) {
  const EventType* samples = find_cpu_samples(replay.info());
  const auto period = samples != nullptr ? sampling_period_of(*samples) : std::nullopt;
  if (!period) return;
  for (const EventType* type : replay.info().types_named("timer:hrtimer_expire_entry")) {
    const Field* flags = type->find_integer("common_flags");
    if (flags == nullptr) continue;
    replay.on(*type, {flags}, [this, flags](const Event& event) {
      if ((event.record.integer(*flags) & common_flags::kSoftIrqsOff) != 0)
        cpus_[event.cpu].flagged = event.time;
    });
  }
  replay.on(*samples, {}, [this, period](const Event& event) { on_sample(event, *period); });
}

void SoftirqsOff::on_sample(const Event& event, Duration period) {
  const auto found = cpus_.find(event.cpu);
  if (found == cpus_.end()) return;
  Stretch& stretch = found->second.stretch;
  const bool is_off = event.time - found->second.flagged < period / 2;
  if (!is_off || event.task->tid != stretch.task.tid || event.time - stretch.range.end > 5 * period)
    close(stretch);
  if (!is_off) return;
  const StackId stack = replay_.stacks().keep(event.stack);
  if (stretch.samples++ == 0) stretch = {{event.time, event.time}, event.cpu, *event.task, stack, 1};
  stretch.range.end = event.time;
  const StackTable& stacks = replay_.stacks();
  stretch.alike += stack != StackId::none && stretch.stack != StackId::none &&
                           stacks.caller(stack) == stacks.caller(stretch.stack)
                       ? 1U
                       : 0U;
  if (2 * stretch.alike < stretch.samples && stretch.samples < 4) stretch.stack = stack;
}

// A task that sends packets as fast as it can has softirqs off in most samples too, but in many places.
void SoftirqsOff::close(Stretch& stretch) {
  constexpr size_t kMostStretches = 1000;
  if (length_of(stretch.range) >= 200ms && 2 * stretch.alike >= stretch.samples &&
      stretches_.size() < kMostStretches)
    stretches_.push_back(stretch);
  stretch.samples = 0;
  stretch.range.begin = stretch.range.end;
}

void SoftirqsOff::find(const Scene& scene, std::vector<Finding>& findings) const {
  for (const Stretch& stretch : stretches_) {
    const Selection& selection = replay_.selection();
    if (!scene.window.touches(stretch.range.begin, stretch.range.end) || !selection.has_cpu(stretch.cpu) ||
        !selection.has_task(stretch.task))
      continue;
    CallStack stack = replay_.name(stretch.stack);
    const std::string function = culprit(stack);
    Finding& finding = findings.emplace_back(Finding{
        .kind = FindingKind::softirqs_off,
        .weight = nanoseconds_in(stretch.range) / 1e9,
        .summary = fmt::format(
            "{} kept softirqs off on CPU {} for {} in {}, which held up timers and network traffic",
            name_and_tid(stretch.task), raw(stretch.cpu), format_duration(length_of(stretch.range)),
            function),
        .start = stretch.range.begin,
        .end = stretch.range.end,
        .cpu = stretch.cpu,
        .tid = stretch.task.tid,
        .evidence = {fmt::format("all {} in that time show it; that they were off in between is inferred",
                                 format_count(stretch.samples, "CPU sample"))},
        .stack = std::move(stack),
        .command = {"profile", "--cpu", std::to_string(raw(stretch.cpu))},
        .advice = fmt::format("Report it to the maintainers of {}, with this stack.", function),
        .victims = {stretch.task.tid}});
    for (std::string& option : scene.options_for(stretch.range)) finding.command.push_back(std::move(option));
  }
}

}  // namespace kreel::analyzer
