#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class ProfilePreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    // Not 100 Hz, which would run in lockstep with timers and sample the same work every time.
    constexpr uint64_t kFrequency = 99;
    PresetPlan plan;
    plan.follow("cpu-clock//stack/freq=" + std::to_string(machine.frequency().value_or(kFrequency)) + "/");
    return plan;
  }
};

}  // namespace

void add_profile_preset(std::vector<PresetEntry>& all) {
  all.push_back(
      {"profile", "Stack samples at 99 Hz or -F, for profile and flame", std::make_unique<ProfilePreset>()});
}

}  // namespace kreel
