#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

class NetPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan;
    // Packets are received, and often sent, in an interrupt, which can occur during any task.
    plan.widen("net:net_dev_xmit,net:netif_receive_skb");
    for (const std::string name : {"tcp:tcp_probe", "tcp:tcp_retransmit_skb", "tcp:tcp_retransmit_synack"}) {
      if (machine.has_event(name)) plan.widen(name);
    }
    if (!machine.has_event("tcp:tcp_probe"))
      plan.warnings.emplace_back(
          "this kernel has no tcp:tcp_probe (Linux 4.16), so round-trip times are not recorded");
    return plan;
  }
};

}  // namespace

void add_net_preset(std::vector<PresetEntry>& all) {
  all.push_back({"net", "Packets of each device, and TCP's round-trip times and retransmits, for net",
                 std::make_unique<NetPreset>()});
}

}  // namespace kreel
