#include "format/base/error.h"
#include "format/recording/presets/preset.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

class KvmPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    return {{"--exit-filter", "FILTER", "Only these exits, such as 'exit_reason != 12'", store(filter_)}};
  }

  PresetPlan plan(Machine& machine) const override {
    if (!machine.has_event("kvm:kvm_exit")) {
      throw Error(
          "this kernel has no KVM events. Record on the host of the virtual machines, once kvm_intel or "
          "kvm_amd is loaded");
    }
    PresetPlan plan;
    plan.follow(to_string(EventSelector{.name = "kvm:kvm_exit", .filter = filter_}));
    plan.follow("kvm:kvm_entry");
    return plan;
  }

 private:
  std::string filter_;
};

}  // namespace

void add_kvm_preset(std::vector<PresetEntry>& all) {
  all.push_back({"kvm", "Exits from virtual machines and entries into them, for kvm-exit",
                 std::make_unique<KvmPreset>()});
}

}  // namespace kreel
