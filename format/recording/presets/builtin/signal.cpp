#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class SignalPreset final : public Preset {
 public:
  PresetPlan plan(Machine& /*machine*/) const override {
    // The event gives only the receiving thread's id. The task_state notes map that to its process.
    PresetPlan plan{.task_states = true};
    // Any task may send a signal to the target.
    plan.widen("signal:signal_generate//stack/");
    plan.follow("signal:signal_deliver");
    return plan;
  }
};

}  // namespace

void add_signal_preset(std::vector<PresetEntry>& all) {
  all.push_back(
      {"signal", "Signals with their senders' stacks, for signal", std::make_unique<SignalPreset>()});
}

}  // namespace kreel
