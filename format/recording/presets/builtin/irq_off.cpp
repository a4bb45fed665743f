#include <fmt/core.h>

#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class IrqOffPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    constexpr uint64_t kFrequency = 999;
    PresetPlan plan;
    // Sample all tasks: a target's samples stop when it sleeps, which would look like interrupts being off.
    plan.events.push_back({fmt::format("cpu-clock//stack/freq={}/", machine.frequency().value_or(kFrequency)),
                           machine.has_target()});
    // Use a fixed period: the kernel adjusts a frequency on the tick, which stops while interrupts are off.
    if (machine.has_hardware_counters())
      plan.events.push_back({"cycles:k//stack/period=5000000/", machine.has_target()});
    return plan;
  }
};

}  // namespace

void add_irq_off_preset(std::vector<PresetEntry>& all) {
  all.push_back({"irq-off", "Stack samples of every CPU at 999 Hz or -F, for irq-off",
                 std::make_unique<IrqOffPreset>()});
}

}  // namespace kreel
