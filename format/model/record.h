// An event's fields in the one form that the recorder, the file and the analyses share: a row of 64-bit
// slots. A field is resolved by name once, and read by its slot from then on.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kreel {

enum class FieldKind : uint8_t {
  integer,   // one slot; sign-extended if signed
  integers,  // a fixed array, one slot per element
  string,    // text up to its first zero byte; the slot is a position in Record::strings
  bytes,     // any other array, exactly; stored like a string
};

// What an integer field points at in the recorded kernel. The writer stores that symbol or string too.
enum class Pointee : uint8_t { none, symbol, string };

struct Field {
  std::string name;
  // As the kernel declares it, without the name: "pid_t", "char[16]", "__data_loc char[]".
  std::string c_type;
  FieldKind kind = FieldKind::integer;
  uint8_t element_size = 8;  // of the integer, or of one element of an array
  bool is_signed = false;
  Pointee pointee = Pointee::none;
  uint32_t slot_count = 1;  // above 1 only for `integers`
  uint32_t slot = 0;        // the first slot; set by EventType::add_field

  bool holds_text() const { return kind == FieldKind::string || kind == FieldKind::bytes; }
  bool operator==(const Field&) const = default;
};

struct Record {
  const uint64_t* values = nullptr;
  const std::string_view* strings = nullptr;

  uint64_t integer(const Field& field) const { return values[field.slot]; }
  int64_t signed_integer(const Field& field) const { return static_cast<int64_t>(values[field.slot]); }
  uint64_t element(const Field& field, uint32_t index) const { return values[field.slot + index]; }
  // Requires field.holds_text(). A trace can give a field any kind, so check that when looking the field up.
  std::string_view text(const Field& field) const { return strings[values[field.slot]]; }
};

}  // namespace kreel
