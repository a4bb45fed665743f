#include "analyzer/replay/event_text/evaluator.h"

#include <utility>

#include "analyzer/replay/event_text/byte_styles.h"

namespace kreel::analyzer::event_text {
namespace {

std::string_view from_offset(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

void add_prefixed_hex(Line& line, uint64_t value) {
  line.add("0x");
  line.add_hex(value);
}

// As in the kernel, a matching row clears its bits for later rows. Bits left over are shown in hex.
void add_flags(Line& line, const Expression& table, uint64_t flags) {
  bool is_first = true;
  const auto separate = [&] {
    if (!std::exchange(is_first, false)) line.add(table.text);
  };
  for (const auto& [mask, name] : table.names) {
    if (flags == 0) return;
    if ((flags & mask) != mask) continue;
    flags &= ~mask;
    separate();
    line.add(name);
  }
  if (flags == 0) return;
  separate();
  add_prefixed_hex(line, flags);
}

void add_symbolic(Line& line, const Expression& table, uint64_t value) {
  const auto found = std::ranges::find(table.names, value, &NamedValue::value);
  if (found != table.names.end() && !found->name.empty()) {
    line.add(found->name);
  } else {
    add_prefixed_hex(line, value);
  }
}

}  // namespace

const Expression& Evaluator::chosen(const Expression& choice) {
  return choice.operands[number(choice.operands[0]) != 0 ? 1 : 2];
}

uint64_t Evaluator::compute(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  const IntegerType type = expression.type;
  if (expression.op >= Op::add && expression.op <= Op::greater_equal) {
    return type.convert(
        apply_binary(expression.op, operands[0].type, number(operands[0]), number(operands[1])));
  }
  switch (expression.op) {
    case Op::choose:
      return number(chosen(expression));
    case Op::convert:
      return type.convert(number(operands[0]));
    case Op::swap_bytes:
      return __builtin_bswap64(number(operands[0])) >> (64 - 8 * type.size);
    case Op::length:
      return bytes(operands[0]).size();
    case Op::element: {
      const uint64_t index = std::min<uint64_t>(number(operands[1]), UINT32_MAX);
      return type.convert(read_integer(from_offset(bytes(operands[0]), index * type.size), type.size));
    }
    default:
      return 0;
  }
}

std::string_view Evaluator::bytes(const Expression& expression) {
  if (expression.op == Op::choose) return bytes(chosen(expression));
  if (expression.op == Op::literal) return expression.text;
  if (expression.op != Op::array) return {};
  const auto [slot, slot_count, slot_size] = expression.source;
  if (slot_size == 0) return from_offset(record_.strings[record_.values[slot]], expression.value);
  const size_t count = std::min<size_t>(slot_count, packed_.size() / slot_size);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(&packed_[i * slot_size], &record_.values[slot + i], slot_size);
  return from_offset({packed_.data(), count * slot_size}, expression.value);
}

void Evaluator::add_text(Line& line, const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.op) {
    case Op::literal:
    case Op::array: {
      const std::string_view text = bytes(expression);
      return line.add(text.substr(0, text.find('\0')));
    }
    case Op::choose:
      return add_text(line, chosen(expression));
    case Op::flags:
      return add_flags(line, expression, number(operands[0]));
    case Op::symbolic:
      return add_symbolic(line, expression, number(operands[0]));
    case Op::hex:
    case Op::hex_packed: {
      const auto length = static_cast<size_t>(std::max(0, static_cast<int>(number(operands[1]))));
      return add_hex_bytes(line, bytes(operands[0]).substr(0, length), expression.op == Op::hex ? " " : "");
    }
    case Op::list:
      return add_list(line, expression);
    case Op::bitmask:
      return add_bitmask(line, bytes(operands[0]));
    default:
      return add_kernel_string(line, number(expression));
  }
}

void Evaluator::add_list(Line& line, const Expression& list) {
  const auto count = static_cast<size_t>(std::max(0, static_cast<int>(number(list.operands[1]))));
  const uint64_t stated_size = number(list.operands[2]);
  const size_t size = is_integer_size(stated_size) ? stated_size : 1;
  const std::string_view all = bytes(list.operands[0]).substr(0, count * size);
  line.add('{');
  for (size_t at = 0; at + size <= all.size() && !line.is_full(); at += size) {
    if (at > 0) line.add(',');
    add_prefixed_hex(line, read_integer(all.substr(at), size));
  }
  line.add('}');
}

void Evaluator::add_kernel_string(Line& line, uint64_t address) {
  if (address == 0) return line.add("(null)");
  const auto text = symbols_ != nullptr ? symbols_->kernel_string(address) : std::nullopt;
  return text ? line.add(*text) : add_prefixed_hex(line, address);
}

void Evaluator::add_symbol(Line& line, uint64_t address, char style) {
  // %pB is given a return address, which may lie just past the end of the function that made the call.
  const uint64_t inside = address - (style == 'B' ? 1 : 0);
  const Mapping* mapping = symbols_ != nullptr ? symbols_->kernel_mapping(inside) : nullptr;
  const Symbol* symbol =
      mapping != nullptr ? symbols_->symbol(*mapping->module, mapping->offset_of(inside)) : nullptr;
  if (symbol == nullptr) return add_prefixed_hex(line, address);
  line.add(symbol->name);
  if (style != 's' && style != 'f') {
    line.add('+');
    add_prefixed_hex(line, mapping->offset_of(address) - symbol->start);
    line.add('/');
    add_prefixed_hex(line, symbol->size);
  }
  if (mapping->module->kind == ModuleKind::kernel_module) {
    line.add(" [");
    line.add(mapping->module->name);
    line.add(']');
  }
}

}  // namespace kreel::analyzer::event_text
