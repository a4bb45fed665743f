// The data that --call-graph dwarf adds to a sample, so that replay can unwind its user stack. The sample's
// own stack then has only the innermost user frame, and the rest comes from these four byte fields.
#pragma once

#include <optional>
#include <span>

#include "format/model/event_type.h"
#include "format/model/module.h"

namespace kreel {

struct StackCopyFields {
  // "sample_regs": 64-bit values, in the order of their DWARF numbers. Empty if there is nothing to unwind.
  const Field* registers;
  // "sample_stack": memory from the stack pointer up.
  const Field* stack;
  // "sample_maps": the executable mappings that the registers or the stack point into; see encode_mappings.
  const Field* mappings;
  // "sample_vdso": the vDSO's ELF image, if the sample was taken in it. No file holds that code.
  const Field* vdso;

  // Nothing unless the type has all four.
  static std::optional<StackCopyFields> of(const EventType& type);
  static void add_to(EventType& type);
};

bool is_stack_copy(const Field& field);

struct RegisterLayout {
  static constexpr size_t kMostRegisters = 33;

  std::string_view architecture;  // as uname gives it
  // For each DWARF number, the register's bit in perf's sample_regs_user.
  std::span<const uint8_t> perf_bits;
  uint32_t stack_pointer;
  uint32_t program_counter;
  uint64_t address_mask;  // strips the pointer authentication bits from a return address

  // Null if stacks of this architecture cannot be unwound.
  static const RegisterLayout* of(std::string_view architecture);
};

// Encodes the mappings as a Definitions table that has only modules and mappings.
std::string encode_mappings(std::span<const Mapping* const> mappings);
// Throws FormatError.
AddressSpace decode_mappings(std::string_view bytes);

}  // namespace kreel
