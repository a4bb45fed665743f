#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class SchedPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan{.task_states = true};
    // A task is switched in, and woken, in the context of some other task.
    plan.widen("sched:sched_switch//stack/");
    plan.widen(machine.has_event("sched:sched_waking") ? "sched:sched_waking//stack/"
                                                       : "sched:sched_wakeup//stack/");
    plan.widen("sched:sched_wakeup_new");
    return plan;
  }
};

}  // namespace

void add_sched_preset(std::vector<PresetEntry>& all) {
  all.push_back({"sched", "Context switches and wakeups, for latency runqueue and task-state",
                 std::make_unique<SchedPreset>()});
}

}  // namespace kreel
