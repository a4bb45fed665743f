// Stacks that an analysis keeps. An event's stack is freed with its segment, but one kept here lasts. It has
// the same id wherever it recurs, even in another segment or in a process that maps the code elsewhere.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <tuple>
#include <vector>

#include "analyzer/replay/stack_cache.h"
#include "analyzer/results/path_tree.h"
#include "format/base/ids.h"

namespace kreel::analyzer {

enum class StackId : uint32_t { none = 0 };

class StackTable {
 public:
  StackTable() = default;
  StackTable(const StackTable&) = delete;
  StackTable& operator=(const StackTable&) = delete;

  // `stack` may be null. For a stack that was kept before, this is one array lookup.
  StackId keep(const Stack* stack) {
    if (stack == nullptr) return StackId::none;
    const uint32_t known = ids_.find(*stack);
    return known != 0 ? StackId{known} : add(*stack);
  }

  // The stack without its user frames.
  StackId kernel_part(StackId id);

  // Null for `none`. Valid until the next call. Each frame has the address at which it was first seen.
  const Stack* get(StackId id);
  // The innermost frame of a stack, which lasts as long as the table, and the stack without that frame.
  const Location& location(StackId id) const { return places_[stacks_.label(raw(id))].location; }
  StackId caller(StackId id) const { return StackId{stacks_.parent(raw(id))}; }
  // Ids run from 1 to this.
  size_t size() const { return stacks_.size() - 1; }

 private:
  struct Place {
    Mapping mapping;
    Location location;
  };

  StackId add(const Stack& stack);
  uint32_t place_of(const Location& location);

  StackCache ids_;
  std::deque<Place> places_;
  absl::flat_hash_map<std::tuple<ModuleKey, uint64_t, LocationKind>, uint32_t> place_numbers_;
  PathTree stacks_;  // labelled by positions in `places_`

  // Reused from call to call.
  std::vector<const Stack*> new_frames_;
  std::vector<uint32_t> kernel_places_;
  std::vector<std::optional<StackId>> kernel_parts_;  // by StackId, once asked for
  std::vector<Stack> linked_;
};

}  // namespace kreel::analyzer
