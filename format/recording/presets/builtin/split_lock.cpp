#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "format/base/units.h"
#include "format/model/count_notes.h"
#include "format/recording/presets/counting_options.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

// Models of Intel's family 6, from the event lists in Linux's tools/perf/pmu-events.
// Nehalem to Rocket Lake: SQ_MISC.SPLIT_LOCK, or from Ice Lake on SQ_MISC.BUS_LOCK, is event 0xf4, mask 0x10.
constexpr std::array kUpToRocketLake{0x1aU, 0x1eU, 0x1fU, 0x25U, 0x2aU, 0x2cU, 0x2dU, 0x2eU, 0x2fU,
                                     0x3aU, 0x3cU, 0x3dU, 0x3eU, 0x3fU, 0x45U, 0x46U, 0x47U, 0x4eU,
                                     0x4fU, 0x55U, 0x56U, 0x5eU, 0x6aU, 0x6cU, 0x7dU, 0x7eU, 0x8cU,
                                     0x8dU, 0x8eU, 0x9eU, 0xa5U, 0xa6U, 0xa7U};
// Performance cores after Rocket Lake: SQ_MISC.BUS_LOCK is event 0x2c, mask 0x10.
constexpr std::array kLaterServers{0x8fU, 0xadU, 0xaeU, 0xcfU};
constexpr std::array kHybrids{0x97U, 0x9aU, 0xaaU, 0xacU, 0xb5U, 0xb7U, 0xbaU, 0xbdU, 0xbfU, 0xc5U, 0xc6U};

template <size_t kCount>
bool is_intel(const Processor& processor, const std::array<uint32_t, kCount>& models) {
  return processor.vendor == "GenuineIntel" && processor.family == 6 &&
         std::ranges::count(models, processor.model) > 0;
}

// Throws for an unknown processor, because there the same event code could count something else.
std::string vendor_event(const Processor& processor) {
  if (processor.is_zen()) return "r125";  // ls_locks.bus_lock
  if (is_intel(processor, kUpToRocketLake)) return "r10f4";
  if (is_intel(processor, kLaterServers) || is_intel(processor, kHybrids)) return "r102c";
  if (processor.vendor.empty()) throw Error("cannot record split locks: only x86 processors have them");
  throw Error(fmt::format(
      "cannot record split locks: kreel does not know their event on this processor ({}, family "
      "{:#x}, model {:#x}). Look it up with 'perf list --details lock', and give it as --lock-event rNNN",
      processor.vendor, processor.family, processor.model));
}

class SplitLockPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    std::vector<PresetOption> options = counting_.options();
    options.push_back({"--period", "N", "Sample every Nth lock (default: up to 999 a second, or -F)",
                       [this](std::string_view text) {
                         period_ = parse_count(text);
                         if (period_ == 0U) throw UsageError("it must be 1 or more");
                       }});
    options.push_back({"--lock-event", "EVENT",
                       "The hardware event for split locks, such as r10f4 (default: by CPU model)",
                       [this](std::string_view text) {
                         const std::vector<EventSelector> events = parse_selector(text);
                         if (events.size() != 1 || events[0].kind != SelectorKind::counter)
                           throw UsageError("it takes one hardware event, such as r10f4");
                         event_ = events[0];
                       }});
    return options;
  }

  PresetPlan plan(Machine& machine) const override {
    constexpr uint64_t kFrequency = 999;
    const Processor processor = machine.processor();
    EventSelector event = event_ ? *event_ : EventSelector{SelectorKind::counter, vendor_event(processor)};
    if (!machine.has_event(event.name) && !machine.has_hardware_counters()) {
      throw Error(
          "cannot record split locks: that takes a counter in the processor, and this machine offers no "
          "hardware "
          "counters, as is usual in a virtual machine. Record on its host, with --guest");
    }
    if (counting_.in_guests) event.modifiers += 'G';
    event.attributes.set(kSplitLockAttribute);

    // Samples show where the locks happen. Counting the event too gives the total at any sample rate.
    PresetPlan plan{.counted = {to_string(event)}, .count_interval = counting_.interval};
    event.attributes.set(period_ ? "period" : "freq",
                         std::to_string(period_.value_or(machine.frequency().value_or(kFrequency))));
    plan.follow(to_string(event));
    if (!event_ && is_intel(processor, kHybrids))
      plan.warnings.emplace_back("split locks are counted on the performance cores only");
    return plan;
  }

 private:
  CountingOptions counting_;
  std::optional<uint64_t> period_;
  std::optional<EventSelector> event_;
};

}  // namespace

void add_split_lock_preset(std::vector<PresetEntry>& all) {
  all.push_back({"split-lock", "Locked instructions that stall the memory bus, for split-lock",
                 std::make_unique<SplitLockPreset>()});
}

}  // namespace kreel
