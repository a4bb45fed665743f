#include "recorder/machine/kernel_regions.h"

namespace kreel::recorder {

KernelRegions::Regions::iterator KernelRegions::erase(Regions::iterator region) {
  const Module& module = *region->second.mapping.module;
  is_stale_ |= region->second.was_asked;
  programs_ -= module.kind == ModuleKind::bpf ? 1 : 0;
  starts_.erase(module.key);
  return regions_.erase(region);
}

void KernelRegions::next_round() {
  if (!std::exchange(needs_cleanup_, false)) return;
  for (auto entry = regions_.begin(); entry != regions_.end();) {
    Region& region = entry->second;
    if (std::exchange(region.is_ambiguous, false)) is_stale_ |= std::exchange(region.was_asked, false);
    entry = region.is_leaving ? erase(entry) : std::next(entry);
  }
}

void KernelRegions::add(Region region) {
  constexpr size_t kMostPrograms = 4096;
  const uint64_t start = region.mapping.start;
  auto overlap = regions_.lower_bound(start);
  if (overlap != regions_.begin() && std::prev(overlap)->second.mapping.end > start) --overlap;
  for (; overlap != regions_.end() && overlap->first < region.mapping.end; overlap = erase(overlap))
    region.is_ambiguous = true;
  const Module& module = *region.mapping.module;
  if (module.kind == ModuleKind::bpf && programs_ >= kMostPrograms) return;
  programs_ += module.kind == ModuleKind::bpf ? 1 : 0;
  needs_cleanup_ |= region.is_ambiguous;
  starts_[module.key] = start;
  regions_.emplace(start, std::move(region));
}

void KernelRegions::retire(uint64_t start, bool is_ambiguous) {
  const auto found = regions_.find(start);
  if (found == regions_.end()) return;
  Region& region = found->second;
  region.is_leaving = needs_cleanup_ = true;
  region.is_ambiguous |= is_ambiguous;
  is_stale_ |= is_ambiguous && region.was_asked;
}

const Mapping* KernelRegions::mapping_at(uint64_t address) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin() || !std::prev(after)->second.mapping.contains(address)) return nullptr;
  Region& region = std::prev(after)->second;
  region.was_asked = true;
  return region.is_ambiguous ? nullptr : &region.mapping;
}

const KernelRegions::Region* KernelRegions::starting_at(uint64_t start) const {
  const auto found = regions_.find(start);
  return found != regions_.end() && !found->second.is_leaving ? &found->second : nullptr;
}

const KernelRegions::Region* KernelRegions::of(const Module& module) const {
  const auto start = starts_.find(module.key);
  return start != starts_.end() ? &regions_.at(start->second) : nullptr;
}

}  // namespace kreel::recorder
