// Finds the source line of an instruction, and the functions inlined there, in DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <map>

#include "format/model/module.h"

namespace kreel::analyzer {

class SourceLines {
 public:
  // `dwarf` must outlive this object.
  explicit SourceLines(Dwarf* dwarf);

  // Innermost first; empty if nothing is known.
  std::vector<SourceFrame> at(uint64_t address);

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die entry;
  };
  using Ranges = std::vector<Range>;  // by start

  static void add_ranges(Dwarf_Die& entry, Ranges& ranges);
  static void add_functions(Dwarf_Die& parent, int depth, Ranges& ranges);
  static Dwarf_Die* find(Ranges& ranges, uint64_t address);
  Ranges& functions_of(Dwarf_Die& unit);

  // The compilation units' ranges, built here because not every compiler writes .debug_aranges.
  Ranges units_;
  std::map<Dwarf_Off, Ranges> functions_;  // for each unit looked up so far
};

}  // namespace kreel::analyzer
