#include "analyzer/leaks/site_groups.h"

#include <algorithm>

namespace kreel {
namespace {

bool starts_interrupt(const NamedFrame& frame) {
  const std::string_view name = frame.name;
  return name.ends_with("__do_softirq") || name == "handle_softirqs" || name == "__softirqentry_text_start" ||
         name == "__handle_irq_event_percpu" || name.starts_with("asm_sysvec_");
}

}  // namespace

CallStack name_site(Replay& replay, const Site& site) {
  CallStack stack = replay.name(site.stack);
  const auto entry = std::ranges::find_if(stack, starts_interrupt);
  if (entry != stack.end()) stack.erase(entry + 1, stack.end());
  return stack;
}

void SiteGroups::update(Replay& replay, const MemoryEvents& events, const Heap& heap) {
  places_.resize(heap.sites.size());
  std::vector<uint32_t> key;
  for (size_t i = 0; i < places_.size(); ++i) {
    if (places_[i].is_final) continue;
    const Site& site = heap.sites[i];
    // Without even a call site, only the event tells objects apart.
    const CallStack stack = name_site(replay, site);
    key.assign({raw(events.allocs[site.alloc].kind), stack.empty() ? site.alloc : 0});
    for (const NamedFrame& frame : stack) {
      key.push_back(functions_.try_emplace(frame.name, functions_.size()).first->second);
    }
    places_[i] = {
        groups_.try_emplace(key, groups_.size()).first->second,
        std::ranges::all_of(stack, [](auto& frame) { return frame.in_kernel || frame.has_symbol; })};
  }
  fates_.assign(groups_.size(), {});
  for (size_t i = 0; i < places_.size(); ++i) {
    const Fates& part = heap.sites[i].fates;
    Fates& sum = fates_[places_[i].group];
    sum.freed += part.freed;
    sum.hidden += part.hidden;
    sum.total_life_ns += part.total_life_ns;
    sum.longest_life = std::max(sum.longest_life, part.longest_life);
  }
}

}  // namespace kreel
