// Finds the user frames of a sample in its stack copy, by the unwind tables of the code. It never guesses:
// where there is no table, the stack ends.
#pragma once

#include <absl/container/node_hash_map.h>

#include "analyzer/replay/symbols/missing_files.h"
#include "analyzer/replay/symbols/module_files.h"
#include "analyzer/replay/symbols/owned_stack.h"
#include "format/model/event.h"

namespace kreel::analyzer {

class Unwinder {
 public:
  Unwinder(ModuleFiles& files, MissingFiles& missing) : files_(files), missing_(missing) {}

  // Valid until another event is unwound.
  const Stack* unwind(const Event& event, const StackCopyFields& fields, std::string_view architecture);

 private:
  void add_callers(Registers registers, const StackMemory& stack, const AddressSpace& space,
                   const RegisterLayout& layout);
  const AddressSpace& space_of(std::string_view encoded);
  const FrameRules* rules_at(const Location& location, const RegisterLayout& layout);

  ModuleFiles& files_;
  MissingFiles& missing_;
  absl::node_hash_map<std::string, AddressSpace> spaces_;
  size_t space_bytes_ = 0;
  absl::node_hash_map<std::pair<ModuleKey, uint64_t>, std::optional<FrameRules>> rules_;

  // Identifies the last event, so that it is unwound once for all its subscribers.
  std::pair<const uint64_t*, Time> last_{};
  std::vector<Location> frames_;
  OwnedStack unwound_;
};

}  // namespace kreel::analyzer
