#include "analyzer/replay/stack_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <deque>
#include <tuple>

#include "format/base/ids.h"

namespace kreel {

struct StackTable::Tables {
  struct Place {
    Mapping mapping;
    Location location;
  };

  const Location* keep(const Location& location) {
    const Mapping* mapping = location.mapping;
    const auto key = mapping != nullptr ? std::tuple(mapping->module->key,
                                                     mapping->offset_of(location.address), location.kind)
                                        : std::tuple(ModuleKey{}, location.address, location.kind);
    const auto [entry, is_new] = places.try_emplace(key);
    Place& place = entry->second;
    if (is_new) {
      if (mapping != nullptr) place.mapping = *mapping;
      place.location = {location.address, mapping != nullptr ? &place.mapping : nullptr, location.kind};
    }
    return &place.location;
  }

  // A kept stack's memo is its own id, so keeping it again finds it.
  const Stack* push(const Stack* caller, const Location* location) {
    const auto [entry, is_new] = known.try_emplace(std::pair(caller, location));
    if (is_new) {
      const auto id = static_cast<uint32_t>(stacks.size() + 1);
      entry->second =
          &stacks.emplace_back(Stack{location, caller, caller != nullptr ? caller->depth + 1 : 1, id});
    }
    return entry->second;
  }

  absl::node_hash_map<std::tuple<ModuleKey, uint64_t, LocationKind>, Place> places;
  absl::flat_hash_map<std::pair<const Stack*, const Location*>, const Stack*> known;
  std::deque<Stack> stacks;
  std::vector<const Stack*> path;
};

StackTable::StackTable() : tables_(std::make_unique<Tables>()) {}
StackTable::~StackTable() = default;

StackId StackTable::add(const Stack& stack) {
  auto& path = tables_->path;
  const Stack* frame = &stack;
  for (; frame != nullptr && frame->memo == 0; frame = frame->caller) path.push_back(frame);
  const Stack* kept = frame != nullptr ? get(StackId{frame->memo}) : nullptr;
  for (; !path.empty(); path.pop_back()) {
    kept = tables_->push(kept, tables_->keep(*path.back()->location));
    path.back()->memo = kept->memo;
  }
  return StackId{stack.memo};
}

StackId StackTable::kernel_part(StackId id) {
  auto& path = tables_->path;
  for (const Stack* frame = get(id); frame != nullptr; frame = frame->caller) {
    if (frame->location->kind == LocationKind::kernel) path.push_back(frame);
  }
  const Stack* kept = nullptr;
  for (; !path.empty(); path.pop_back()) kept = tables_->push(kept, path.back()->location);
  return keep(kept);
}

const Stack* StackTable::get(StackId id) const {
  return id == StackId::none ? nullptr : &tables_->stacks[raw(id) - 1];
}

size_t StackTable::size() const { return tables_->stacks.size(); }

}  // namespace kreel
