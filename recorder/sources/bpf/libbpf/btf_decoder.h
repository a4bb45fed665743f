#pragma once

#include <map>

#include "format/base/bytes.h"
#include "format/system/bpf/bpf_map.h"

struct btf;
struct btf_type;

namespace kreel::recorder {

// Flattens a C type into a list of fields, and decodes a value of that type into cells.
class BtfDecoder {
 public:
  // A decoder with no fields, for the key of a variable.
  BtfDecoder() = default;
  // If `types` is null, `type` is 0, or the type cannot be flattened, the `size` bytes become one field.
  BtfDecoder(const btf* types, uint32_t type, size_t size);
  // A decoder for the key of an array.
  static BtfDecoder for_index();

  std::vector<BpfField> fields() const;
  void append_cells(Bytes& data, ByteSpan bytes) const;

 private:
  struct Part {
    BpfField field;
    size_t first_bit = 0;
    size_t bits = 0;  // of one cell
    bool is_signed = false;
    bool is_big_endian = false;
    std::map<uint64_t, std::string> enumerators;

    uint64_t number(ByteSpan bytes, size_t index) const;
    BpfCell cell(ByteSpan bytes, size_t index) const;
  };
  struct Place {
    std::string name;
    size_t first_bit = 0;
    size_t bit_field_width = 0;
    int depth = 0;
  };

  void add(const btf& types, uint32_t type, const Place& place);
  void add_members(const btf& types, const btf_type& type, const Place& place);
  void add_array(const btf& types, const btf_type& type, const Place& place);
  static Part make_scalar(const btf& types, uint32_t type, const Place& place);
  bool is_overfull() const;

  std::vector<Part> parts_;
};

}  // namespace kreel::recorder
