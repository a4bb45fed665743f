#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class DefaultPreset final : public Preset {
 public:
  PresetPlan plan(Machine&) const override {
    return {.includes = {"sched", "lockup", "profile"},
            .adaptive = {{"sched", EventUse::detail},
                         {"lockup", EventUse::floor},
                         {"profile", EventUse::floor},
                         {"block", EventUse::disk_burst},
                         {"drops", EventUse::network_burst}},
            .counters = true};
  }
};

}  // namespace

void add_default_preset(std::vector<PresetEntry>& all) {
  all.push_back({"default", "lockup, profile, counters, and as much of sched as 1% of the CPUs pays for",
                 std::make_unique<DefaultPreset>()});
}

}  // namespace kreel
