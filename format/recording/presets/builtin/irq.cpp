#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class IrqPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan;
    plan.widen("irq:irq_handler_entry,irq:irq_handler_exit,irq:softirq_entry,irq:softirq_exit");
    // x86 takes its timer and the calls between CPUs apart from other interrupts. irq_work is left out: perf
    // wakes its reader by one, and the kernel refuses to sample its end.
    for (const std::string name : {"irq:tasklet", "irq_vectors:local_timer", "irq_vectors:reschedule",
                                   "irq_vectors:call_function", "irq_vectors:call_function_single"}) {
      if (machine.has_event(name + "_entry")) plan.widen(name + "_entry," + name + "_exit");
    }
    return plan;
  }
};

}  // namespace

void add_irq_preset(std::vector<PresetEntry>& all) {
  all.push_back(
      {"irq", "Interrupt handlers, softirqs and tasklets, for latency irq", std::make_unique<IrqPreset>()});
}

}  // namespace kreel
