// Rules for naming what is found in ELF files, shared so that the recorder and the analyzer agree.
#pragma once

#include <span>

#include "format/model/module.h"

namespace kreel {

// Picks, among a function's aliases, the name that its callers most likely used in their source.
class AliasChoice {
 public:
  void offer(std::string_view name, bool is_local);
  // Empty if none was offered.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  bool is_local_ = false;
};

// The innermost function that contains `address`. `earlier` lists the functions that start at or before it,
// sorted by their member `address`. Each also needs the members `size` and `is_local`.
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

// The path of this build id's debug file within a debug folder: ".build-id/ab/cdef.debug".
std::string debug_file_name(std::string_view build_id);

inline constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug/";

}  // namespace kreel
