#include "analyzer/replay/stack_table.h"

namespace kreel::analyzer {

uint32_t StackTable::place_of(const Location& location) {
  const Mapping* mapping = location.mapping;
  const auto key = mapping != nullptr
                       ? std::tuple(mapping->module->key, mapping->offset_of(location.address), location.kind)
                       : std::tuple(ModuleKey{}, location.address, location.kind);
  const auto [entry, is_new] = place_numbers_.try_emplace(key, static_cast<uint32_t>(places_.size()));
  if (is_new) {
    Place& place = places_.emplace_back();
    if (mapping != nullptr) place.mapping = *mapping;
    place.location = {location.address, mapping != nullptr ? &place.mapping : nullptr, location.kind};
  }
  return entry->second;
}

StackId StackTable::add(const Stack& stack) {
  const Stack* frame = &stack;
  for (; frame != nullptr && ids_.find(*frame) == 0; frame = frame->caller) new_frames_.push_back(frame);
  uint32_t id = frame != nullptr ? ids_.find(*frame) : PathTree::kRoot;
  for (; !new_frames_.empty(); new_frames_.pop_back()) {
    id = stacks_.child(id, place_of(*new_frames_.back()->location));
    ids_.put(*new_frames_.back(), id);
  }
  return StackId{id};
}

StackId StackTable::kernel_part(StackId id) {
  if (raw(id) >= kernel_parts_.size()) kernel_parts_.resize(size_t{raw(id)} + 1);
  std::optional<StackId>& known = kernel_parts_[raw(id)];
  if (known) return *known;
  for (; id != StackId::none; id = caller(id)) {
    if (location(id).kind == LocationKind::kernel) kernel_places_.push_back(stacks_.label(raw(id)));
  }
  for (; !kernel_places_.empty(); kernel_places_.pop_back())
    id = StackId{stacks_.child(raw(id), kernel_places_.back())};
  return *(known = id);
}

const Stack* StackTable::get(StackId id) {
  linked_.clear();
  for (; id != StackId::none; id = caller(id)) linked_.push_back({&location(id)});
  for (size_t i = 0; i < linked_.size(); ++i) {
    linked_[i].caller = i + 1 < linked_.size() ? &linked_[i + 1] : nullptr;
    linked_[i].depth = static_cast<uint32_t>(linked_.size() - i);
  }
  return linked_.empty() ? nullptr : linked_.data();
}

}  // namespace kreel::analyzer
