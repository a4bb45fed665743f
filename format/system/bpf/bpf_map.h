// A BPF map as a trace holds it: a table of plain values. The recorder flattens BTF types into fields, so
// replay needs neither BTF nor libbpf.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

enum class BpfFieldKind : uint8_t {
  unsigned_number,  // uint64_t
  signed_number,    // int64_t
  real,             // double
  address,          // uint64_t
  text,             // std::string, without its zero byte
  enumerator,       // std::string: its name, or its number if it has none
  bytes,            // std::string
};

struct BpfField {
  // The member's path, as in C: "pid", "flow.port", "cpus[2].name". Empty if it is the whole key or value.
  std::string name;
  BpfFieldKind kind = BpfFieldKind::unsigned_number;
  uint32_t length = 0;  // elements of an integer array, each of which takes a cell; otherwise 0

  size_t cells() const { return length > 0 ? length : 1; }
  bool is_integer() const { return kind <= BpfFieldKind::signed_number; }
  // Whether it makes sense to add or subtract values of this field.
  bool is_amount() const { return kind <= BpfFieldKind::real; }
  bool operator==(const BpfField&) const = default;
};

struct BpfLayout {
  std::vector<BpfField> key;  // a global variable has none
  std::vector<BpfField> value;
  bool is_per_cpu = false;

  bool operator==(const BpfLayout&) const = default;
};

// std::monostate is never stored in a trace. It marks a sum or a difference that cannot be computed.
using BpfCell = std::variant<std::monostate, uint64_t, int64_t, double, std::string>;

struct BpfEntry {
  std::vector<BpfCell> key;  // the cells of each field, in order
  std::vector<BpfCell> value;
  Cpu cpu = Cpu::none;  // in a per-CPU map. A CPU that has no entry for a key holds zeros.

  bool operator==(const BpfEntry&) const = default;
};

struct BpfMap {
  std::string name;
  std::string kind;  // "hash", "percpu_array" and so on, or "variable"
  Time time{};       // when it was read
  bool is_cut_short = false;
  BpfLayout layout;
  std::vector<BpfEntry> entries;

  bool is_variable() const { return layout.key.empty(); }
};

}  // namespace kreel
