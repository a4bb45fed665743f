// One row of a program's unwind tables: how to get the caller's registers from those at an instruction.
#pragma once

#include <elfutils/libdw.h>

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {

// By DWARF number. Unset where the value is not known.
using Registers = std::array<std::optional<uint64_t>, RegisterLayout::kMostRegisters>;

// The part of a thread's stack that was copied.
struct StackMemory {
  uint64_t start = 0;
  std::string_view bytes;

  std::optional<uint64_t> word_at(uint64_t address) const;
};

class FrameRules {
 public:
  // Nothing if `tables`, which may be null, do not cover the address.
  static std::optional<FrameRules> read(Dwarf_CFI* tables, uint64_t address, size_t registers);

  // The caller's registers. Empty at the outermost frame, or beyond the stack copy.
  std::optional<Registers> caller(const Registers& now, const StackMemory& stack,
                                  const RegisterLayout& layout) const;
  bool has_caller() const { return has_caller_; }
  // Whether the caller was interrupted by a signal, and so is not at a return address.
  bool is_signal_frame() const { return is_signal_frame_; }

 private:
  using Expression = std::vector<Dwarf_Op>;

  Expression frame_address_;
  std::vector<std::pair<size_t, Expression>> saved_;  // the location of each saved register
  size_t return_register_ = 0;
  bool has_caller_ = true;
  bool is_signal_frame_ = false;
};

}  // namespace kreel::analyzer
