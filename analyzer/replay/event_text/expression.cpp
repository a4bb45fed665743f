#include "analyzer/replay/event_text/expression.h"

#include <algorithm>

namespace kreel::analyzer::event_text {
namespace {

constexpr uint32_t kMostNodes = 512;

IntegerType promoted(IntegerType type) { return type.size < kInt.size ? kInt : type; }

IntegerType common_type(IntegerType a, IntegerType b) {
  a = promoted(a);
  b = promoted(b);
  if (a.size != b.size) return a.size > b.size ? a : b;
  return {a.size, a.is_signed && b.is_signed};
}

uint64_t divide(Op op, bool is_signed, uint64_t left, uint64_t right) {
  const bool wants_quotient = op == Op::divide;
  if (right == 0) return 0;
  if (!is_signed) return wants_quotient ? left / right : left % right;
  // INT64_MIN divided by -1 would trap.
  if (right == UINT64_MAX) return wants_quotient ? 0 - left : 0;
  const auto a = static_cast<int64_t>(left);
  const auto b = static_cast<int64_t>(right);
  return static_cast<uint64_t>(wants_quotient ? a / b : a % b);
}

// In a condition, an array is an address, and never null.
Expression as_condition(Expression value) { return value.is_bytes() ? make_constant(1) : std::move(value); }

Expression offset_array(Expression array, const Expression& count) {
  if (!count.is_constant() || count.value > UINT16_MAX) return {};
  array.value += count.value * array.type.size;
  return array;
}

}  // namespace

Expression make_constant(uint64_t value, IntegerType type) {
  return {.op = Op::constant, .type = type, .value = type.convert(value)};
}

Expression make_literal(std::string text) {
  return {.op = Op::literal, .type = kByte, .text = std::move(text)};
}

Expression make_array(const Field& field) {
  const IntegerType type = element_type(field);
  const uint8_t slot_size = field.holds_text() ? 0 : type.size;
  return {.op = Op::array, .type = type, .source = {field.slot, field.slot_count, slot_size}};
}

Expression make_field(const Field& field) {
  if (field.kind != FieldKind::integer) return make_array(field);
  return {.op = Op::slot, .type = element_type(field), .value = field.slot};
}

Expression make_node(Op op, IntegerType type, std::vector<Expression> operands) {
  uint32_t node_count = 1;
  for (const Expression& operand : operands) node_count += operand.node_count;
  if (node_count > kMostNodes || !std::ranges::all_of(operands, &Expression::is_known)) return {};
  return {.op = op, .type = type, .operands = std::move(operands), .node_count = node_count};
}

Expression make_cast(Expression operand, IntegerType type) {
  if (!operand.is_number()) return {};
  if (operand.is_constant()) return make_constant(operand.value, type);
  operand.is_typed_pointer = false;
  if (operand.type == type) return operand;
  // Values are kept extended to 64 bits, so a field that widens this way has the same bits.
  if (operand.op == Op::slot && (type.size == 8 || (type.size > operand.type.size && type.is_signed))) {
    operand.type = type;
    return operand;
  }
  return make_node(Op::convert, type, operand_list(std::move(operand)));
}

Expression make_binary(Op op, Expression left, Expression right) {
  if (op == Op::add && left.op == Op::array) return offset_array(std::move(left), right);
  if ((op == Op::add || op == Op::subtract) && (left.is_typed_pointer || right.is_typed_pointer)) return {};
  const bool is_logical = op == Op::logical_and || op == Op::logical_or;
  if (is_logical) {
    left = as_condition(std::move(left));
    right = as_condition(std::move(right));
  }
  const bool is_shift = op == Op::shift_left || op == Op::shift_right;
  const IntegerType type = is_shift ? promoted(left.type) : common_type(left.type, right.type);
  left = make_cast(std::move(left), type);
  right = make_cast(std::move(right), type);
  const IntegerType result = op >= Op::logical_and ? kInt : type;
  if (left.is_constant() && right.is_constant()) {
    return make_constant(apply_binary(op, type, left.value, right.value), result);
  }
  return make_node(op, result, operand_list(std::move(left), std::move(right)));
}

Expression make_choice(Expression condition, Expression first, Expression second) {
  condition = as_condition(std::move(condition));
  if (!condition.is_number()) return {};
  const IntegerType type = common_type(first.type, second.type);
  if (first.is_number() && second.is_number()) {
    first = make_cast(std::move(first), type);
    second = make_cast(std::move(second), type);
  }
  if (condition.is_constant()) return condition.value != 0 ? std::move(first) : std::move(second);
  return make_node(Op::choose, type, operand_list(std::move(condition), std::move(first), std::move(second)));
}

Expression make_element(Expression array, Expression index) {
  if (!array.is_bytes() || !index.is_number()) return {};
  const IntegerType type = array.type;
  const ArraySource source = array.source;
  if (index.is_constant() && array.value == 0 && source.slot_size == type.size &&
      index.value < source.slot_count) {
    // The elements may have been cast to the other signedness.
    return make_cast({.op = Op::slot, .type = kUnsigned64, .value = source.slot + index.value}, type);
  }
  return make_node(Op::element, type, operand_list(std::move(array), std::move(index)));
}

uint64_t apply_binary(Op op, IntegerType type, uint64_t left, uint64_t right) {
  const auto is_less = [&](uint64_t a, uint64_t b) {
    return type.is_signed ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b;
  };
  switch (op) {
    case Op::add:
      return left + right;
    case Op::subtract:
      return left - right;
    case Op::multiply:
      return left * right;
    case Op::divide:
    case Op::remainder:
      return divide(op, type.is_signed, left, right);
    case Op::shift_left:
      return left << (right & 63);
    case Op::shift_right:
      return type.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(left) >> (right & 63))
                            : left >> (right & 63);
    case Op::bit_and:
      return left & right;
    case Op::bit_or:
      return left | right;
    case Op::bit_xor:
      return left ^ right;
    case Op::logical_and:
      return left != 0 && right != 0;
    case Op::logical_or:
      return left != 0 || right != 0;
    case Op::equal:
      return left == right;
    case Op::not_equal:
      return left != right;
    case Op::less:
      return is_less(left, right);
    case Op::less_equal:
      return !is_less(right, left);
    case Op::greater:
      return is_less(right, left);
    case Op::greater_equal:
      return !is_less(left, right);
    default:
      return 0;
  }
}

}  // namespace kreel::analyzer::event_text
