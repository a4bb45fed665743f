#include "analyzer/render/cells.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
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

void append_csv_text(std::string& out, std::string_view text) {
  // Most texts are plain names that need no escaping.
  const auto is_harmless = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == ':' || c == '/' || c == '.';
  };
  if (std::ranges::all_of(text, is_harmless)) {
    out += text;
    return;
  }
  std::string safe = printable(text);
  const std::string_view start = trim(safe);
  if (!start.empty() && std::string_view("=+-@").find(start.front()) != std::string_view::npos)
    safe.insert(0, 1, '\'');
  // Spreadsheets in many countries split at semicolons.
  if (safe.find_first_of(",;\"") == std::string::npos) {
    out += safe;
    return;
  }
  out += '"';
  for (const char c : safe) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void append_csv(std::string& out, const Cell& cell) {
  if (has_bytes(cell.kind) && cell.bytes.empty()) {
    out += "\"\"";
  } else if (cell.kind == CellKind::text || cell.kind == CellKind::json) {
    append_csv_text(out, cell.bytes);
  } else {
    append_plain(out, cell);
  }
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

}  // namespace kreel::analyzer
