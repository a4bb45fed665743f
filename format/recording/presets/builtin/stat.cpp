#include <fmt/core.h>

#include "format/base/strings.h"
#include "format/recording/presets/counting_options.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

constexpr std::string_view kSoftware =
    "context-switches,cpu-migrations,page-faults,minor-faults,major-faults";
constexpr std::string_view kHardware =
    "cycles,instructions,branches,branch-misses,cache-references,cache-misses";
constexpr std::string_view kCache =
    "cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses";
constexpr std::string_view kTlb =
    "dTLB-loads,dTLB-load-misses,dTLB-stores,dTLB-store-misses,iTLB-load-misses";
constexpr std::string_view kKernel =
    "context-switches,cpu-migrations,minor-faults,major-faults,"
    "irq:irq_handler_entry//alias=hardirqs/,irq:softirq_entry//alias=softirqs/,"
    "timer:hrtimer_expire_entry//alias=hrtimers/,workqueue:workqueue_execute_start//alias=work-items/,"
    "kvm:kvm_exit//alias=kvm-exits/,net:netif_receive_skb//alias=net-rx/,net:net_dev_xmit//alias=net-tx/,"
    "net:napi_gro_receive_entry//alias=net-gro/,kmem:mm_page_alloc//alias=page-allocs/,"
    "compaction:mm_compaction_migratepages//alias=compactions/,"
    "vmscan:mm_vmscan_direct_reclaim_begin//alias=reclaims/,migrate:mm_migrate_pages//alias=page-moves/,"
    "filemap:mm_filemap_add_to_page_cache//alias=cache-adds/,writeback:wbc_writepage//alias=writebacks/,"
    // cpu_idle also fires when the CPU leaves idle, with the state -1. The filter drops those.
    "power:cpu_idle/state < 1000/alias=idles/";

// AMD's L3 cache is shared by several cores, and has its own counters.
std::string l3_cache_events(const Processor& processor) {
  if (!processor.is_zen()) return "cache-references,cache-misses";
  const auto counter = [](std::string_view code, std::string_view alias) {
    return fmt::format("amd_l3:r{}//alias={}/", code, alias);
  };
  const uint32_t series = processor.model >> 4;
  const bool is_zen_3 =
      processor.family == 0x19 && (series == 0 || series == 2 || series == 4 || series == 5);
  std::vector<std::string> events{counter("ff04", "l3-references"),
                                  counter(processor.family < 0x19 || is_zen_3 ? "106" : "104", "l3-misses")};
  if (processor.family < 0x19 || is_zen_3) {
    events.push_back(counter("90", "l3-fill-time"));
    events.push_back(counter(is_zen_3 ? "ff9a" : "3f9a", "l3-fills"));
  }
  return join(events, ",");
}

std::optional<std::string> find_set(std::string_view name, Machine& machine) {
  // Without a target, task-clock would only measure the elapsed time.
  const std::string_view clock = machine.has_target() ? "task-clock," : "";
  if (name == "default") return fmt::format("{}{},{}", clock, kSoftware, kHardware);
  if (name == "software") return fmt::format("{}{}", clock, kSoftware);
  if (name == "ipc") return "cycles,instructions";
  if (name == "cache") return std::string(kCache);
  if (name == "l3") return l3_cache_events(machine.processor());
  if (name == "tlb") return std::string(kTlb);
  if (name == "kernel") return std::string(kKernel);
  return std::nullopt;
}

class StatPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    std::vector<PresetOption> options = counting_.options();
    options.push_back({"--count", "SELECTOR",
                       "Count these events, or the sets default, software, ipc, cache, l3, tlb and kernel",
                       [this](std::string_view text) {
                         for (EventSelector& event : parse_selector(text))
                           wanted_.push_back(std::move(event));
                       }});
    return options;
  }

  PresetPlan plan(Machine& machine) const override {
    PresetPlan plan{.count_interval = counting_.interval};
    for (const EventSelector& wanted : wanted_.empty() ? parse_selector("default") : wanted_) {
      const std::optional<std::string> set = find_set(wanted.name, machine);
      for (EventSelector& event : set ? parse_selector(*set) : std::vector{wanted}) {
        if (set) event.attributes.set("optional");
        if (set && event.kind == SelectorKind::counter) event.modifiers = wanted.modifiers;
        if (counting_.in_guests && is_hardware(event)) event.modifiers += 'G';
        plan.counted.push_back(to_string(event));
      }
    }
    return plan;
  }

 private:
  // Software events cannot tell guest from host, so they must not get the G modifier.
  static bool is_hardware(const EventSelector& event) {
    const auto ends_with = [&](std::string_view end) { return event.name.ends_with(end); };
    return event.kind == SelectorKind::counter && event.name != "cs" && !ends_with("faults") &&
           !ends_with("-clock") && !ends_with("-switches") && !ends_with("migrations");
  }

  CountingOptions counting_;
  std::vector<EventSelector> wanted_;
};

}  // namespace

void add_stat_preset(std::vector<PresetEntry>& all) {
  all.push_back({"stat", "Counts of software and hardware events, once a second, for stat",
                 std::make_unique<StatPreset>()});
}

}  // namespace kreel
