#include "format/presets/preset.h"

namespace kreel {
namespace {

class KmemleakPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan;
    plan.follow("kmem:kmalloc//stack/,kmem:kmem_cache_alloc//stack/");
    for (const std::string name : {"kmem:kmalloc_node", "kmem:kmem_cache_alloc_node"}) {
      if (machine.has_event(name)) plan.follow(name + "//stack/");
    }
    plan.widen("kmem:kfree,kmem:kmem_cache_free");
    return plan;
  }
};

}  // namespace

void add_kmemleak_preset(std::vector<PresetEntry>& all) {
  all.push_back({"kmemleak", "Kernel allocations with stacks, and all frees, for kmemleak", std::make_unique<KmemleakPreset>()});
}

}  // namespace kreel
