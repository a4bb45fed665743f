#include "format/file/read/segment_dictionary.h"

namespace kreel {

void SegmentDictionary::add_frame(ByteSpan table) {
  Definitions definitions = decode_definitions(table);
  // Symbols do not refer to dictionary entries, so they are usable even if an earlier frame was lost.
  for (auto& entry : definitions.symbols)
    symbols_.add(placement_.key_of(entry.module), std::move(entry.symbol));
  if (is_broken_ || definitions.ordinal != frames_) return;

  is_broken_ = true;  // until every entry has been added
  bytes_ += table.size();
  if (bytes_ > limits::kSegmentDefinitionBytes)
    throw past_limit(limits::kSegmentDefinitionBytes >> 20, "MiB of definitions in a segment");
  for (Cgroup& cgroup : definitions.cgroups) cgroups_.add(cgroup_pool_.intern(std::move(cgroup)));
  for (auto& [task, cgroup] : definitions.tasks) {
    if (cgroup != 0) task.cgroup = cgroups_.at(cgroup);
    task.birth = placement_.birth_of(task);
    tasks_.add(task);
  }
  for (Module& module : definitions.modules) {
    module.key = placement_.key_of(module.key);
    modules_.add(std::make_shared<const Module>(std::move(module)));
  }
  for (const auto& entry : definitions.mappings) {
    mappings_.add({entry.start, entry.end, entry.offset, modules_.at(entry.module)});
    const Mapping& mapping = mappings_.at(mappings_.size());
    if (mapping.module->in_kernel()) kernel_mappings_[mapping.start] = &mapping;
  }
  for (const auto& entry : definitions.locations) {
    locations_.add({entry.address, entry.mapping == 0 ? nullptr : &mappings_.at(entry.mapping), entry.kind});
  }
  for (const auto& entry : definitions.stacks) add_stack(entry);
  for (auto& entry : definitions.kernel_strings)
    kernel_strings_.try_emplace(entry.address, std::move(entry.text));
  is_broken_ = false;
  ++frames_;
}

// `bytes_`, the size of the decoded tables, is an estimate of the memory in strings.
size_t SegmentDictionary::memory() const {
  constexpr size_t kNodeBytes = 128;
  return bytes_ + cgroups_.memory() + tasks_.memory() + modules_.memory() + mappings_.memory() +
         locations_.memory() + stacks_.memory() +
         (modules_.size() + kernel_mappings_.size() + kernel_strings_.size()) * kNodeBytes;
}

void SegmentDictionary::add_stack(const Definitions::StackEntry& entry) {
  Stack stack{.location = &locations_.at(entry.location),
              .list = stack_list_,
              .number = static_cast<uint32_t>(stacks_.size() + 1)};
  if (entry.caller_distance != 0) {
    stack.caller = &stacks_.at(stacks_.size() + 1 - entry.caller_distance);
    stack.depth = stack.caller->depth + 1;
    if (stack.depth > limits::kStackDepth) throw past_limit(limits::kStackDepth, "frames in a stack");
  }
  stacks_.add(stack);
}

const Mapping* SegmentDictionary::kernel_mapping(uint64_t address) {
  const auto after = kernel_mappings_.upper_bound(address);
  if (after == kernel_mappings_.begin()) return nullptr;
  const Mapping* mapping = std::prev(after)->second;
  return mapping->contains(address) ? mapping : nullptr;
}

const Symbol* SegmentDictionary::symbol(const Module& module, uint64_t offset) {
  RecentSymbol& recent = recent_symbols_[offset % recent_symbols_.size()];
  if (recent.offset != offset || recent.module != module.key || recent.version != symbols_.version())
    recent = {module.key, offset, symbols_.version(), symbols_.find(module.key, offset)};
  return recent.symbol;
}

std::optional<std::string_view> SegmentDictionary::kernel_string(uint64_t address) {
  const auto found = kernel_strings_.find(address);
  if (found == kernel_strings_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kreel
