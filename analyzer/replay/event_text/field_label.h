#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/model/event_type.h"

namespace kreel::analyzer {

// The recorded kernel's names for the values of one integer field: "D" or "R+" for prev_state, "NET_RX" for a
// softirq's vec, "HLT" for KVM's exit_reason. They come from the print format, because the numbers differ
// between kernels. Each call builds a string, so cache the results in a hot loop.
class FieldLabel {
 public:
  FieldLabel(const EventType& type, std::string_view field_name);

  // False if the print format gives this field no words; labels are then empty.
  bool exists() const;

  // Safe for a terminal. Bits or values without a name appear in hex, as in "D|0x400".
  std::string of(const Record& record) const;
  // The same with every other field 0. KVM's exit reasons depend on the field `isa` too, and need a record.
  std::string of(uint64_t value) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace kreel::analyzer
