#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class DefaultPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan{.includes = {"sched", "lockup", "profile"},
                    .adaptive = {{"sched", EventUse::detail},
                                 {"lockup", EventUse::floor},
                                 {"profile", EventUse::floor},
                                 {"block", EventUse::disk_burst},
                                 {"drops", EventUse::network_burst}},
                    .counters = true};
    // The stacks of page faults name the code that makes a process grow.
    if (!machine.has_target()) {
      plan.widen("page-faults//freq=29/stack/");
      plan.events.back().use = EventUse::memory_burst;
    }
    return plan;
  }
};

}  // namespace

void add_default_preset(std::vector<PresetEntry>& all) {
  all.push_back({"default", "lockup, profile, counters, and as much of sched as 1% of the CPUs pays for",
                 std::make_unique<DefaultPreset>()});
}

}  // namespace kreel
