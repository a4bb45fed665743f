#include "analyzer/query/rows/field_columns.h"

#include "analyzer/replay/event_text/field_json.h"
#include "analyzer/replay/symbols/kernel_symbol.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {
namespace {

CellKind kind_of(const Field& field) {
  if (field.holds_text()) return field.kind == FieldKind::string ? CellKind::text : CellKind::bytes;
  if (is_address(field)) return CellKind::address;
  return field.is_signed || field.element_size < 8 ? CellKind::integer : CellKind::unsigned_integer;
}

}  // namespace

Cell FieldColumn::read_pointee(SymbolSource& symbols, uint64_t address) const {
  if (pointee == Pointee::string) {
    const auto text = symbols.kernel_string(address);
    return text ? Cell::text(*text) : Cell{};
  }
  const Symbol* symbol = kernel_symbol(symbols, address);
  return symbol != nullptr ? Cell::text(symbol->name) : Cell{};
}

std::vector<FieldColumn> field_columns(const EventType& type) {
  std::vector<FieldColumn> columns;
  for (const Field& field : type.fields) {
    if (is_stack_copy(field)) continue;
    if (field.kind == FieldKind::integers) {
      for (uint32_t i = 0; i < field.slot_count; ++i)
        columns.push_back({field.name + "_" + std::to_string(i), kind_of(field), field.slot + i});
      continue;
    }
    columns.push_back({field.name, kind_of(field), field.slot});
    if (field.kind == FieldKind::integer && field.pointee != Pointee::none) {
      columns.push_back({field.name + (field.pointee == Pointee::symbol ? "_symbol" : "_text"),
                         CellKind::text, field.slot, field.pointee});
    }
  }
  return columns;
}

}  // namespace kreel::analyzer
