#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class IrqPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan;
    plan.widen("irq:irq_handler_entry,irq:irq_handler_exit,irq:softirq_entry,irq:softirq_exit");
    // On x86, the timer and inter-processor interrupts have their own tracepoints. irq_work is left out: perf
    // uses it to wake its reader, so the kernel refuses to sample irq_work_exit.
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
