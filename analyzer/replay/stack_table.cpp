#include "analyzer/replay/stack_table.h"

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <tuple>

#include "analyzer/results/path_tree.h"
#include "format/base/ids.h"

namespace kreel::analyzer {

struct StackTable::Tables {
  struct Place {
    Mapping mapping;
    Location location;
  };

  uint32_t keep(const Location& location) {
    const Mapping* mapping = location.mapping;
    const auto key = mapping != nullptr ? std::tuple(mapping->module->key,
                                                     mapping->offset_of(location.address), location.kind)
                                        : std::tuple(ModuleKey{}, location.address, location.kind);
    const auto [entry, is_new] = place_numbers.try_emplace(key, static_cast<uint32_t>(places.size()));
    if (is_new) {
      Place& place = places.emplace_back();
      if (mapping != nullptr) place.mapping = *mapping;
      place.location = {location.address, mapping != nullptr ? &place.mapping : nullptr, location.kind};
    }
    return entry->second;
  }

  std::deque<Place> places;
  absl::flat_hash_map<std::tuple<ModuleKey, uint64_t, LocationKind>, uint32_t> place_numbers;
  PathTree stacks;  // labelled by positions in `places`

  // Reused from call to call.
  std::vector<const Stack*> new_frames;
  std::vector<uint32_t> kernel_places;
  std::vector<Stack> linked;
};

StackTable::StackTable() : tables_(std::make_unique<Tables>()) {}
StackTable::~StackTable() = default;

StackId StackTable::add(const Stack& stack) {
  auto& path = tables_->new_frames;
  const Stack* frame = &stack;
  for (; frame != nullptr && ids_.find(*frame) == 0; frame = frame->caller) path.push_back(frame);
  uint32_t id = frame != nullptr ? ids_.find(*frame) : PathTree::kRoot;
  for (; !path.empty(); path.pop_back()) {
    id = tables_->stacks.child(id, tables_->keep(*path.back()->location));
    ids_.put(*path.back(), id);
  }
  return StackId{id};
}

StackId StackTable::kernel_part(StackId id) {
  auto& path = tables_->kernel_places;
  for (; id != StackId::none; id = caller(id)) {
    if (location(id).kind == LocationKind::kernel) path.push_back(tables_->stacks.label(raw(id)));
  }
  for (; !path.empty(); path.pop_back()) id = StackId{tables_->stacks.child(raw(id), path.back())};
  return id;
}

const Stack* StackTable::get(StackId id) {
  std::vector<Stack>& frames = tables_->linked;
  frames.clear();
  for (; id != StackId::none; id = caller(id)) frames.push_back({&location(id)});
  for (size_t i = 0; i < frames.size(); ++i) {
    frames[i].caller = i + 1 < frames.size() ? &frames[i + 1] : nullptr;
    frames[i].depth = static_cast<uint32_t>(frames.size() - i);
  }
  return frames.empty() ? nullptr : frames.data();
}

const Location& StackTable::location(StackId id) const {
  return tables_->places[tables_->stacks.label(raw(id))].location;
}

StackId StackTable::caller(StackId id) const { return StackId{tables_->stacks.parent(raw(id))}; }

size_t StackTable::size() const { return tables_->stacks.size() - 1; }

}  // namespace kreel::analyzer
