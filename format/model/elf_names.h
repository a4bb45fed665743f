// How the recorder and the analyzer both name what they find in ELF files, so that they agree.
#pragma once

#include <span>

#include "format/model/module.h"

namespace kreel {

// Of the several names that one function can have, keeps the one that its callers wrote.
class AliasChoice {
 public:
  void offer(std::string_view name, bool is_local);
  // Empty if none was offered.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  bool is_local_ = false;
};

// The innermost function that contains `address`. `earlier` are those that start at or before it, in order of
// their `address`; each also has a `size` and `is_local`.
template <typename Function, typename NameOf>
std::optional<Symbol> choose_function(std::span<Function> earlier, uint64_t address, NameOf name_of) {
  constexpr size_t kMostAliasesAndNested = 64;
  const Function* found = nullptr;
  AliasChoice choice;
  for (size_t back = 1; back <= earlier.size() && back <= kMostAliasesAndNested; ++back) {
    const Function& function = earlier[earlier.size() - back];
    if (found != nullptr && function.address != found->address) break;
    if (address - function.address >= function.size) continue;
    if (found == nullptr || function.size > found->size) found = &function;
    choice.offer(name_of(function), function.is_local);
  }
  if (choice.name().empty()) return std::nullopt;
  return Symbol{found->address, found->size, choice.name()};
}

std::string build_id_text(std::string_view build_id);

// ".build-id/ab/cdef.debug", where a folder of debug files has the one for this build id.
std::string debug_file_name(std::string_view build_id);

inline constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug/";

}  // namespace kreel
