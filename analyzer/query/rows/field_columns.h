// An event's fields as typed columns.
#pragma once

#include "analyzer/results/cell.h"
#include "format/model/event.h"

namespace kreel::analyzer {

struct FieldColumn {
  std::string name;  // the trace's raw bytes; it may clash with another's
  CellKind kind = CellKind::integer;
  uint32_t slot = 0;
  Pointee pointee = Pointee::none;  // the column is the name or the text that the slot points at

  // `event` is of the type that this was made for.
  Cell read(const Event& event) const {
    const uint64_t value = event.record.values[slot];
    if (pointee != Pointee::none) return read_pointee(*event.symbols, value);
    return has_bytes(kind) ? Cell{kind, 0, event.record.strings[value]} : Cell{kind, value};
  }

 private:
  Cell read_pointee(SymbolSource& symbols, uint64_t address) const;
};

// An array of integers gives NAME_0, NAME_1 and so on. A pointer to a function or to a constant string is
// followed by NAME_symbol or NAME_text.
std::vector<FieldColumn> field_columns(const EventType& type);

}  // namespace kreel::analyzer
