#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class CountersPreset final : public Preset {
 public:
  PresetPlan plan(Machine& /*machine*/) const override { return {.counters = true}; }
};

}  // namespace

void add_counters_preset(std::vector<PresetEntry>& all) {
  all.push_back({"counters", "Only system counters, read once a second, for counters",
                 std::make_unique<CountersPreset>()});
}

}  // namespace kreel
