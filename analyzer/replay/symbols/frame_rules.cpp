#include "analyzer/replay/symbols/frame_rules.h"

#include <dwarf.h>

#include <cstdlib>
#include <memory>

#include "format/base/bytes.h"

namespace kreel::analyzer {
namespace {

using Value = std::optional<uint64_t>;

Value combine(uint8_t operation, uint64_t left, uint64_t right) {
  switch (operation) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return right < 64 ? left << right : 0;
    case DW_OP_ge:
      return static_cast<int64_t>(left) >= static_cast<int64_t>(right);
    default:
      return std::nullopt;
  }
}

// Handles the operations that compilers, linkers and C libraries emit. Any other ends the stack trace.
struct Evaluator {
  const Registers& registers;
  const StackMemory& memory;
  Value frame_address;

  Value offset_from(uint64_t number, uint64_t offset) const {
    return number < registers.size() && registers[number] ? Value(*registers[number] + offset) : std::nullopt;
  }

  template <typename Pop>
  Value result_of(const Dwarf_Op& op, Pop pop) const {
    if (op.atom >= DW_OP_lit0 && op.atom <= DW_OP_lit31) return op.atom - DW_OP_lit0;
    if (op.atom >= DW_OP_const1u && op.atom <= DW_OP_consts) return op.number;
    if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31)
      return offset_from(op.atom - DW_OP_breg0, op.number);
    if (op.atom == DW_OP_bregx) return offset_from(op.number, op.number2);
    if (op.atom == DW_OP_regx) return offset_from(op.number, 0);
    if (op.atom == DW_OP_call_frame_cfa) return frame_address;
    const Value top = pop();
    if (!top || op.atom == DW_OP_stack_value) return top;
    if (op.atom == DW_OP_plus_uconst) return *top + op.number;
    if (op.atom == DW_OP_deref) return memory.word_at(*top);
    const Value below = pop();
    return below ? combine(op.atom, *below, *top) : std::nullopt;
  }

  Value evaluate(std::span<const Dwarf_Op> expression) const {
    std::array<uint64_t, 16> values{};
    size_t depth = 0;
    const auto pop = [&] { return depth > 0 ? Value(values[--depth]) : std::nullopt; };
    for (const Dwarf_Op& op : expression) {
      const Value value = result_of(op, pop);
      if (!value || depth == values.size()) return std::nullopt;
      values[depth++] = *value;
    }
    return pop();
  }

  Value saved_register(std::span<const Dwarf_Op> place) const {
    const Value value = evaluate(place);
    const bool is_value = place.back().atom == DW_OP_stack_value || place.back().atom == DW_OP_regx;
    return !value || is_value ? value : memory.word_at(*value);
  }
};

}  // namespace

std::optional<uint64_t> StackMemory::word_at(uint64_t address) const {
  const uint64_t offset = address - start;
  if (offset > bytes.size() || bytes.size() - offset < sizeof(uint64_t)) return std::nullopt;
  return load<uint64_t>(as_byte_span(bytes).data() + offset);
}

std::optional<FrameRules> FrameRules::read(Dwarf_CFI* tables, uint64_t address, size_t registers) {
  Dwarf_Frame* row = nullptr;
  if (tables == nullptr || dwarf_cfi_addrframe(tables, address, &row) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(row, std::free);
  FrameRules rules;
  rules.return_register_ =
      static_cast<size_t>(dwarf_frame_info(row, nullptr, nullptr, &rules.is_signal_frame_));
  Dwarf_Op* ops = nullptr;
  size_t count = 0;
  if (rules.return_register_ >= registers || dwarf_frame_cfa(row, &ops, &count) != 0) return std::nullopt;
  rules.frame_address_.assign(ops, ops + count);
  for (size_t number = 0; number < registers; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(row, static_cast<int>(number), room.data(), &ops, &count) != 0)
      return std::nullopt;
    if (count > 0) rules.saved_.emplace_back(number, Expression(ops, ops + count));
    // Other registers that libdw calls undefined are merely not mentioned, and keep their values.
    if (number == rules.return_register_ && count == 0 && ops != nullptr) rules.has_caller_ = false;
  }
  return rules;
}

std::optional<Registers> FrameRules::caller(const Registers& now, const StackMemory& stack,
                                            const RegisterLayout& layout) const {
  Evaluator evaluator{now, stack};
  evaluator.frame_address = evaluator.evaluate(frame_address_);
  if (!has_caller_ || !evaluator.frame_address) return std::nullopt;
  Registers next = now;
  next[layout.stack_pointer] = evaluator.frame_address;
  for (const auto& [number, place] : saved_) {
    // In an epilogue the tables still name slots that were popped, which lie below the stack copy.
    const Value slot = evaluator.evaluate(place);
    const bool is_popped = number != return_register_ && place.front().atom == DW_OP_call_frame_cfa &&
                           place.size() == 2 && slot && *slot < stack.start;
    if (!is_popped) next[number] = evaluator.saved_register(place);
  }
  if (!next[return_register_] || !next[layout.stack_pointer]) return std::nullopt;
  next[layout.program_counter] = *next[return_register_] & layout.address_mask;
  const bool has_moved = next[layout.program_counter] != now[layout.program_counter] ||
                         next[layout.stack_pointer] != now[layout.stack_pointer];
  return has_moved && next[layout.stack_pointer] >= now[layout.stack_pointer] ? std::optional(next)
                                                                              : std::nullopt;
}

}  // namespace kreel::analyzer
