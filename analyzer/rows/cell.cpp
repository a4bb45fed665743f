#include "analyzer/rows/cell.h"

#include <fmt/format.h>

#include "analyzer/report/csv_report.h"
#include "analyzer/report/json_writer.h"
#include "format/base/printable.h"

namespace kreel {
namespace {

void append_digits(std::string& out, const fmt::format_int& digits) {
  out.append(digits.data(), digits.size());
}

}  // namespace

void append_plain(std::string& out, const Cell& cell) {
  switch (cell.kind) {
    case CellKind::null:
      break;
    case CellKind::integer:
      append_digits(out, fmt::format_int(cell.as_integer()));
      break;
    case CellKind::unsigned_integer:
      append_digits(out, fmt::format_int(cell.bits));
      break;
    case CellKind::address:
      fmt::format_to(std::back_inserter(out), "{:#x}", cell.bits);
      break;
    case CellKind::real:
      fmt::format_to(std::back_inserter(out), "{}", cell.as_real());
      break;
    case CellKind::text:
    case CellKind::json:
      append_printable(out, cell.bytes);
      break;
    case CellKind::bytes:
      for (const char c : cell.bytes)
        fmt::format_to(std::back_inserter(out), "{:02x}", static_cast<uint8_t>(c));
      break;
  }
}

void append_csv_line(std::string& out, std::span<const Cell> cells) {
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) out += ',';
    if (has_bytes(cell.kind) && cell.bytes.empty()) {
      out += "\"\"";
    } else if (cell.kind == CellKind::text || cell.kind == CellKind::json) {
      append_csv_text(out, cell.bytes);
    } else {
      append_plain(out, cell);
    }
  }
  out += '\n';
}

void write_json(JsonWriter& json, const Cell& cell) {
  switch (cell.kind) {
    case CellKind::null:
      json.literal("null");
      break;
    case CellKind::integer:
      json.number(cell.as_integer());
      break;
    case CellKind::unsigned_integer:
      json.number(cell.bits);
      break;
    case CellKind::address:
      json.address(cell.bits);
      break;
    case CellKind::real:
      json.number(cell.as_real());
      break;
    case CellKind::text:
      json.text(cell.bytes);
      break;
    case CellKind::json:
      json.literal(cell.bytes);
      break;
    case CellKind::bytes: {
      std::string digits;
      append_plain(digits, cell);
      json.text(digits);
      break;
    }
  }
}

}  // namespace kreel
