// One argument of a print format, as a tree. The functions that build it apply C's rules for types and fold
// constants. Whatever cannot be evaluated is `unknown`, and so is anything that depends on it.
#pragma once

#include <string>
#include <vector>

#include "format/system/events/c_types.h"

namespace kreel::analyzer::event_text {

enum class Op : uint8_t {
  unknown,
  choose,  // condition ? first : second
  // Numbers.
  constant,
  slot,
  convert,
  swap_bytes,
  element,  // array[index]
  length,   // of an array, in bytes
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  // Bytes.
  literal,
  array,
  // Text that the kernel's helpers make.
  flags,       // (value)
  symbolic,    // (value)
  hex,         // (bytes, length)
  hex_packed,  // (bytes, length)
  list,        // (bytes, count, element size)
  bitmask,     // (bytes)
};

struct NamedValue {
  uint64_t value = 0;
  std::string name;
};

// The record slots that hold an array, with `slot_size` bytes in each. A size of 0 means one text slot.
struct ArraySource {
  uint32_t slot = 0;
  uint32_t slot_count = 0;
  uint8_t slot_size = 0;
};

struct Expression {
  Op op = Op::unknown;
  IntegerType type;    // of a number, or of an array's elements
  uint64_t value = 0;  // the constant, the slot's index, or the offset into the array's bytes
  std::vector<Expression> operands;
  ArraySource source;
  std::string text;  // the literal, or the separator between flags
  std::vector<NamedValue> names;
  uint32_t node_count = 1;        // nodes in the tree; limiting it also limits recursion
  bool is_typed_pointer = false;  // pointer arithmetic on it would need the pointee's size

  bool is_known() const { return op != Op::unknown; }
  bool is_constant() const { return op == Op::constant; }
  bool is_bytes() const { return op == Op::literal || op == Op::array; }
  bool is_number() const {
    return op == Op::choose ? operands[1].is_number() && operands[2].is_number()
                            : op >= Op::constant && op < Op::literal;
  }
};

inline constexpr IntegerType kInt{4, true};
inline constexpr IntegerType kByte{1, false};
inline constexpr IntegerType kUnsigned64{8, false};

Expression make_constant(uint64_t value, IntegerType type = kInt);
Expression make_literal(std::string text);
// A number for an integer field, and otherwise an array.
Expression make_field(const Field& field);
Expression make_array(const Field& field);
Expression make_node(Op op, IntegerType type, std::vector<Expression> operands);
Expression make_cast(Expression operand, IntegerType type);
Expression make_binary(Op op, Expression left, Expression right);
Expression make_choice(Expression condition, Expression first, Expression second);
Expression make_element(Expression array, Expression index);

// Builds a list of operands by moving them. A braced list would copy them.
template <typename... Rest>
std::vector<Expression> operand_list(Rest... operands) {
  std::vector<Expression> list;
  (list.push_back(std::move(operands)), ...);
  return list;
}

// Both sides already have the type that the operator works in. Dividing by zero gives 0.
uint64_t apply_binary(Op op, IntegerType type, uint64_t left, uint64_t right);

}  // namespace kreel::analyzer::event_text
