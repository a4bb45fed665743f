// --call-graph dwarf: asks the kernel for user registers and a piece of the stack, and makes fields of them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <linux/perf_event.h>

#include <array>

#include "format/system/process/stack_copy.h"

namespace kreel::recorder {

// The bytes to copy for "dwarf[,SIZE]", or 0 for "fp". Throws UsageError.
uint32_t parse_call_graph(std::string_view text);

// Makes an event that records user stacks copy the registers and `bytes` of the stack instead.
void plan_stack_copy(uint32_t bytes, perf_event_attr& attr, EventType& type);

class StackCopier {
 public:
  StackCopier();

  // `words` starts at the sample's user registers. Returns the user program counter, or nothing without one.
  std::span<const uint64_t> read(const uint64_t* words);
  // Sets the fields of the last sample read. They are valid until the next call. `space` may be null.
  void fill(const StackCopyFields& fields, const AddressSpace* space, uint64_t* values,
            std::string_view* strings);

 private:
  std::string_view mappings_in_use(const AddressSpace& space);

  const RegisterLayout* layout_;
  std::array<uint64_t, RegisterLayout::kMostRegisters> registers_{};
  size_t register_count_ = 0;
  std::span<const uint64_t> stack_;
  std::vector<const Mapping*> used_;
  absl::flat_hash_map<std::pair<uint64_t, size_t>, std::string> encoded_;  // by version, and hash of used_
  size_t encoded_bytes_ = 0;
};

}  // namespace kreel::recorder
