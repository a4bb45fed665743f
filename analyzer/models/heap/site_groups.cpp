#include "analyzer/models/heap/site_groups.h"

#include <algorithm>

#include "analyzer/models/kernel/function_roles.h"

namespace kreel::analyzer {

CallStack name_site(Replay& replay, const Site& site) {
  CallStack stack = replay.name(site.stack);
  // The stack of a sampled allocation begins in the BPF program.
  const auto is_tracing = [](const NamedFrame& frame) { return has_role(frame, FunctionRole::tracing); };
  if (site.weight > 0)
    stack.erase(stack.begin(), std::find_if(stack.rbegin(), stack.rend(), is_tracing).base());
  const auto entry = std::ranges::find_if(
      stack, [](const NamedFrame& frame) { return has_role(frame, FunctionRole::starts_interrupt); });
  if (entry != stack.end()) stack.erase(entry + 1, stack.end());
  return stack;
}

void SiteGroups::update(Replay& replay, const MemoryEvents& events, const Heap& heap) {
  places_.resize(heap.sites.size());
  std::vector<uint32_t> key;
  for (size_t i = 0; i < places_.size(); ++i) {
    if (places_[i].is_final) continue;
    const Site& site = heap.sites[i];
    // Sites without a stack or a call site are grouped by their event.
    const CallStack stack = name_site(replay, site);
    key.assign({raw(events.allocs[site.alloc].kind), stack.empty() ? site.alloc : 0});
    for (const NamedFrame& frame : stack) {
      key.push_back(functions_.try_emplace(frame.name, functions_.size()).first->second);
    }
    places_[i] = {
        groups_.try_emplace(key, groups_.size()).first->second,
        std::ranges::all_of(stack, [](auto& frame) { return frame.in_kernel || frame.has_symbol; })};
  }
  free_stats_.assign(groups_.size(), {});
  for (size_t i = 0; i < places_.size(); ++i) {
    const FreeStats& part = heap.sites[i].free_stats;
    FreeStats& sum = free_stats_[places_[i].group];
    sum.freed += part.freed;
    sum.hidden += part.hidden;
    sum.total_life_ns += part.total_life_ns;
    sum.longest_life = std::max(sum.longest_life, part.longest_life);
  }
}

}  // namespace kreel::analyzer
