#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class DefaultPreset final : public Preset {
 public:
  PresetPlan plan(Machine&) const override {
    return {.includes = {"sched", "lockup", "profile"}, .counters = true};
  }
};

}  // namespace

void add_default_preset(std::vector<PresetEntry>& all) {
  all.push_back({"default", "sched, lockup, profile and counters; used when no event is named",
                 std::make_unique<DefaultPreset>()});
}

}  // namespace kreel
