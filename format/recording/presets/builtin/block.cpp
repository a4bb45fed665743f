#include <sstream>

#include "format/base/file.h"
#include "format/base/strings.h"
#include "format/recording/presets/preset.h"

namespace kreel {
namespace {

// Events identify a device by major and minor number. This stores the names, for reports to show.
void name_devices(Properties& settings) {
  constexpr size_t kMostDevices = 1024;
  const std::string table = try_read_file("/proc/diskstats").value_or("");
  size_t named = 0;
  for (const std::string_view line : split(table, '\n')) {
    std::string major, minor, name;
    if (std::istringstream(std::string(line)) >> major >> minor >> name && named++ < kMostDevices)
      settings.set("block.device." + major + ":" + minor, name);
  }
}

class BlockPreset final : public Preset {
 public:
  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan;
    // Any task may issue a request, and it completes in an interrupt.
    plan.widen("block:block_rq_insert//stack/,block:block_rq_issue//stack/,block:block_rq_complete");
    for (const std::string name : {"rq_requeue", "rq_merge", "bio_frontmerge", "bio_queue", "bio_complete"}) {
      if (machine.has_event("block:block_" + name)) plan.widen("block:block_" + name);
    }
    plan.task_states = true;  // a task that stays blocked shows that its request is still pending
    name_devices(plan.settings);
    return plan;
  }
};

}  // namespace

void add_block_preset(std::vector<PresetEntry>& all) {
  all.push_back({"block", "Disk requests from queue to completion, for latency block",
                 std::make_unique<BlockPreset>()});
}

}  // namespace kreel
