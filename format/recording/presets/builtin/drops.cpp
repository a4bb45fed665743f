#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class DropsPreset final : public Preset {
 public:
  PresetPlan plan(Machine& /*machine*/) const override {
    PresetPlan plan;
    // Packets are mostly dropped in an interrupt, which can occur during any task.
    plan.widen("skb:kfree_skb");
    return plan;
  }
};

}  // namespace

void add_drops_preset(std::vector<PresetEntry>& all) {
  all.push_back({"drops", "Each dropped packet with the kernel's reason, for diagnose",
                 std::make_unique<DropsPreset>()});
}

}  // namespace kreel
