#include "format/system/process/layout.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "format/base/ids.h"

namespace kreel {

Layout::Layout(LayoutPool& pool, std::vector<LayoutPool::Placed> entries, uint64_t version)
    : pool_(pool), entries_(std::move(entries)), version_(version) {
  pool_.entries_ += entries_.size();
}

Layout::~Layout() {
  pool_.entries_ -= entries_.size();
  pool_.release(entries_);
  pool_.layouts_.erase(version_);
}

Mapping LayoutPool::Placed::mapping() const {
  return {start, end(), piece->module->kind == ModuleKind::jit ? start : piece->offset, piece->module};
}

LayoutPool::Placed LayoutPool::place(const Mapping& mapping) {
  const Module& module = *mapping.module;
  const uint64_t size = mapping.end - mapping.start,
                 offset = module.kind == ModuleKind::jit ? 0 : mapping.offset;
  const std::array<uint64_t, 3> words{size, offset, XXH3_64bits(module.name.data(), module.name.size())};
  const uint64_t hash = XXH3_64bits_withSeed(words.data(), sizeof words, raw(module.key));
  Piece& piece = pieces_.try_emplace(hash, Piece{mapping.module, size, offset, hash}).first->second;
  ++piece.uses;
  return {mapping.start, &piece};
}

void LayoutPool::release(std::span<const Placed> entries) {
  for (const Placed& entry : entries) {
    if (--entry.piece->uses == 0) pieces_.erase(uint64_t{entry.piece->hash});
  }
}

void LayoutPool::add(std::vector<Placed>& entries, const Mapping& mapping) {
  const auto first = std::ranges::upper_bound(entries, mapping.start, {}, &Placed::end);
  const auto last = std::ranges::lower_bound(first, entries.end(), mapping.end, {}, &Placed::start);
  std::vector<Placed> parts{place(mapping)};
  if (first != last) {
    const Mapping low = first->mapping(), high = std::prev(last)->mapping();
    if (low.start < mapping.start)
      parts.insert(parts.begin(), place({low.start, mapping.start, low.offset, low.module}));
    if (mapping.end < high.end)
      parts.push_back(place({mapping.end, high.end, high.offset_of(mapping.end), high.module}));
  }
  release({first, last});
  entries.insert(entries.erase(first, last), parts.begin(), parts.end());

  // Over the limit, drop generated code first, because mappings of files are more useful.
  for (; entries.size() > kMaxMappings; ++dropped_) {
    auto victim = std::ranges::find_if(entries, [&](const Placed& entry) {
      return entry.piece->module->kind == ModuleKind::jit && entry.start != mapping.start;
    });
    if (victim == entries.end()) --victim;
    release({victim, 1});
    entries.erase(victim);
  }
}

std::shared_ptr<const Layout> LayoutPool::make(const Layout* base, std::span<const Mapping* const> added) {
  std::vector<Placed> entries = base != nullptr ? base->entries_ : std::vector<Placed>();
  for (const Placed& entry : entries) ++entry.piece->uses;
  for (const Mapping* mapping : added) add(entries, *mapping);
  // The version is a hash of the content, so the workers of a forking server also share their cached stacks.
  uint64_t version = 1;
  for (const Placed& entry : entries) {
    const std::array<uint64_t, 2> words{entry.start, entry.piece->hash};
    version = XXH3_64bits_withSeed(words.data(), sizeof words, version);
  }
  if (const auto same = layouts_.find(version); same != layouts_.end()) {
    release(entries);
    return same->second.lock();
  }
  entries.shrink_to_fit();
  auto layout = std::make_shared<const Layout>(*this, std::move(entries), version);
  layouts_[version] = layout;
  return layout;
}

const AddressSpace& LayoutPool::expand(const Layout* layout, size_t max_bytes) {
  static const AddressSpace kEmpty{.version = 1};
  if (layout == nullptr) return kEmpty;
  if (const auto found = expanded_.find(layout->version_); found != expanded_.end()) return found->second;
  const size_t bytes = 2 * sizeof(AddressSpace) + layout->entries_.size() * sizeof(Mapping);
  if (expanded_memory_ + bytes > max_bytes) {
    expanded_.clear();
    expanded_memory_ = 0;
  }
  expanded_memory_ += bytes;
  AddressSpace& space = expanded_[layout->version_];
  space.version = layout->version_;
  space.mappings.reserve(layout->entries_.size());
  for (const Placed& entry : layout->entries_) space.mappings.push_back(entry.mapping());
  return space;
}

size_t LayoutPool::memory() const {
  constexpr size_t kPerObject = 80;  // the allocator's headers, and slots in the tables
  return entries_ * sizeof(Placed) + layouts_.size() * (sizeof(Layout) + kPerObject) +
         pieces_.size() * (sizeof(Piece) + kPerObject);
}

}  // namespace kreel
