// A value for machine-readable output, which does not own its bytes. SQL and exports pass on millions.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "format/base/ids.h"

namespace kreel::analyzer {

enum class CellKind : uint8_t {
  null,
  integer,
  unsigned_integer,  // of 64 bits; a narrower one is an integer
  address,
  real,
  text,  // the trace's raw bytes
  json,
  bytes,
};

struct Cell {
  CellKind kind = CellKind::null;
  uint64_t bits = 0;
  std::string_view bytes;

  static Cell integer(int64_t value) { return {CellKind::integer, static_cast<uint64_t>(value)}; }
  static Cell real(double value) { return {CellKind::real, std::bit_cast<uint64_t>(value)}; }
  static Cell text(std::string_view value) { return {CellKind::text, 0, value}; }
  // Each is null where it is unknown.
  static Cell of(Cpu cpu) { return cpu == Cpu::none ? Cell{} : integer(raw(cpu)); }
  static Cell of(Pid pid) { return pid == Pid::unknown ? Cell{} : integer(raw(pid)); }
  static Cell of(Tid tid) { return tid == Tid::unknown ? Cell{} : integer(raw(tid)); }

  int64_t as_integer() const { return static_cast<int64_t>(bits); }
  double as_real() const { return std::bit_cast<double>(bits); }
};

constexpr bool is_whole_number(CellKind kind) {
  return kind >= CellKind::integer && kind <= CellKind::address;
}
constexpr bool has_bytes(CellKind kind) { return kind >= CellKind::text; }

}  // namespace kreel::analyzer
