#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class SyscallsPreset final : public Preset {
 public:
  PresetPlan plan(Machine&) const override {
    PresetPlan plan;
    plan.follow("raw_syscalls:sys_enter,raw_syscalls:sys_exit");
    return plan;
  }
};

}  // namespace

void add_syscalls_preset(std::vector<PresetEntry>& all) {
  all.push_back({"syscalls", "System calls and their results, for latency syscalls",
                 std::make_unique<SyscallsPreset>()});
}

}  // namespace kreel
