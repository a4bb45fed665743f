// The FlatBuffer of definitions and symbols frames: new dictionary entries, which refer to each other by
// number. Numbers start at 1 in each segment; 0 refers to none.
#pragma once

#include <string>
#include <vector>

#include "format/base/bytes.h"
#include "format/model/cgroup.h"
#include "format/model/stack.h"
#include "format/model/task.h"

namespace kreel {

struct Definitions {
  struct TaskEntry {
    Task task;  // without its cgroup
    uint32_t cgroup = 0;
  };
  struct MappingEntry {
    uint64_t start, end, offset;
    uint32_t module;
  };
  struct LocationEntry {
    uint64_t address;
    uint32_t mapping;
    LocationKind kind;
  };
  struct StackEntry {
    uint32_t location;
    uint32_t caller_distance;  // how many entries back the caller is; 0 for none
  };
  struct SymbolEntry {
    ModuleKey module;
    Symbol symbol;
  };
  struct StringEntry {
    uint64_t address;
    std::string text;
  };

  uint32_t ordinal = 0;
  std::vector<Cgroup> cgroups;
  std::vector<TaskEntry> tasks;
  std::vector<Module> modules;
  std::vector<MappingEntry> mappings;
  std::vector<LocationEntry> locations;
  std::vector<StackEntry> stacks;
  std::vector<SymbolEntry> symbols;
  std::vector<StringEntry> kernel_strings;
};

Bytes encode_definitions(const Definitions& definitions);
// Checks the structure, but not the references: SegmentDictionary does that. Throws FormatError.
Definitions decode_definitions(ByteSpan table);

}  // namespace kreel
