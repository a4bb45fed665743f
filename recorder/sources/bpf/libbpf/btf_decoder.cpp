#include "recorder/sources/bpf/libbpf/btf_decoder.h"

#include <bpf/btf.h>
#include <fmt/core.h>

#include <algorithm>

#include "format/system/bpf/map_note.h"

namespace kreel::recorder {
namespace {

constexpr int kDeepest = 32;

std::string_view name_at(const btf& types, uint32_t offset) {
  const char* name = btf__name_by_offset(&types, offset);
  return name != nullptr ? name : "";
}

// The type without its typedefs and qualifiers, or `void` if its BTF is invalid.
const btf_type& resolve(const btf& types, uint32_t type) {
  return *btf__type_by_id(&types, static_cast<uint32_t>(std::max(btf__resolve_type(&types, type), 0)));
}

size_t size_of(const btf& types, uint32_t type) {
  return static_cast<size_t>(std::max<int64_t>(btf__resolve_size(&types, type), 0));
}

// __be16, __be32 and __be64.
bool is_network_order(const btf& types, uint32_t id) {
  for (int depth = 0; depth < kDeepest; ++depth) {
    const btf_type* type = btf__type_by_id(&types, id);
    if (type == nullptr || !(btf_is_typedef(type) || btf_is_mod(type))) break;
    if (name_at(types, type->name_off).starts_with("__be")) return true;
    id = type->type;
  }
  return false;
}

uint64_t low_bits(uint64_t value, size_t bits) {
  return bits < 64 ? value & ((uint64_t{1} << bits) - 1) : value;
}

std::map<uint64_t, std::string> enumerators_of(const btf& types, const btf_type& type, size_t bits) {
  std::map<uint64_t, std::string> names;
  for (uint16_t i = 0; i < btf_vlen(&type); ++i) {
    const bool is_wide = btf_is_enum64(&type);
    const uint64_t value =
        is_wide ? btf_enum64_value(btf_enum64(&type) + i) : static_cast<uint64_t>(btf_enum(&type)[i].val);
    // Skip an enumerator that does not fit the bit field: truncated, it would name a different value.
    if (low_bits(value, bits) != value && low_bits(~value, bits) != ~value) continue;
    names.try_emplace(low_bits(value, bits),
                      name_at(types, is_wide ? btf_enum64(&type)[i].name_off : btf_enum(&type)[i].name_off));
  }
  return names;
}

}  // namespace

BtfDecoder::BtfDecoder(const btf* types, uint32_t type, size_t size) {
  if (types != nullptr && type != 0) add(*types, type, {});
  const auto fits = [&](const Part& part) {
    return part.first_bit + part.bits * part.field.cells() <= 8 * size;
  };
  if (parts_.empty() || is_overfull() || !std::ranges::all_of(parts_, fits))
    parts_ = {{.field = {.kind = BpfFieldKind::bytes}, .bits = 8 * size}};
}

BtfDecoder BtfDecoder::for_index() {
  BtfDecoder decoder;
  decoder.parts_.push_back({.bits = 32});
  return decoder;
}

bool BtfDecoder::is_overfull() const { return parts_.size() > bpf_limits::kFields; }

void BtfDecoder::add(const btf& types, uint32_t type, const Place& place) {
  const btf_type& resolved = resolve(types, type);
  if (size_of(types, type) == 0 || is_overfull()) return;
  if (place.depth < kDeepest && btf_is_composite(&resolved)) return add_members(types, resolved, place);
  if (place.depth < kDeepest && btf_is_array(&resolved)) return add_array(types, resolved, place);
  parts_.push_back(make_scalar(types, type, place));
}

void BtfDecoder::add_members(const btf& types, const btf_type& type, const Place& place) {
  for (uint16_t i = 0; i < btf_vlen(&type); ++i) {
    const btf_member& member = btf_members(&type)[i];
    const std::string_view name = name_at(types, member.name_off);
    if (name.empty() && !btf_is_composite(&resolve(types, member.type))) continue;
    add(types, member.type,
        {fmt::format("{}{}{}", place.name, place.name.empty() || name.empty() ? "" : ".", name),
         place.first_bit + btf_member_bit_offset(&type, i), btf_member_bitfield_size(&type, i),
         place.depth + 1});
  }
}

void BtfDecoder::add_array(const btf& types, const btf_type& type, const Place& place) {
  const struct btf_array& array = *btf_array(&type);
  const btf_type& element = resolve(types, array.type);
  Part part = make_scalar(types, array.type, place);
  const size_t before = parts_.size();
  if (part.field.is_integer() && part.bits > 8) {
    part.field.length = array.nelems;
    return parts_.push_back(std::move(part));
  }
  if (!btf_is_int(&element)) {
    for (uint32_t i = 0; i < array.nelems && !is_overfull(); ++i) {
      add(types, array.type,
          {fmt::format("{}[{}]", place.name, i), place.first_bit + i * part.bits, 0, place.depth + 1});
    }
    if (!is_overfull()) return;
    parts_.resize(before);
  }
  const bool is_text = name_at(types, element.name_off) == "char";
  parts_.push_back({.field = {place.name, is_text ? BpfFieldKind::text : BpfFieldKind::bytes},
                    .first_bit = place.first_bit,
                    .bits = part.bits * array.nelems});
}

BtfDecoder::Part BtfDecoder::make_scalar(const btf& types, uint32_t type, const Place& place) {
  const btf_type& resolved = resolve(types, type);
  Part part{.field = {place.name, BpfFieldKind::bytes},
            .first_bit = place.first_bit,
            .bits = place.bit_field_width > 0 ? place.bit_field_width : 8 * size_of(types, type)};
  if (part.bits > 64) return part;
  if (btf_is_int(&resolved)) {
    part.is_signed = (btf_int_encoding(&resolved) & BTF_INT_SIGNED) != 0;
    part.is_big_endian = place.bit_field_width == 0 && is_network_order(types, type);
    part.field.kind = part.is_signed ? BpfFieldKind::signed_number : BpfFieldKind::unsigned_number;
  } else if (btf_is_any_enum(&resolved)) {
    part.is_signed = btf_kflag(&resolved);
    part.field.kind = BpfFieldKind::enumerator;
    part.enumerators = enumerators_of(types, resolved, part.bits);
  } else if (btf_is_ptr(&resolved)) {
    part.field.kind = BpfFieldKind::address;
  } else if (btf_is_float(&resolved) && part.bits >= 32) {
    part.field.kind = BpfFieldKind::real;
  }
  return part;
}

uint64_t BtfDecoder::Part::number(ByteSpan bytes, size_t index) const {
  const size_t first = first_bit + index * bits;
  unsigned __int128 window = 0;
  std::memcpy(&window, bytes.data() + first / 8, (first % 8 + bits + 7) / 8);
  const uint64_t value = low_bits(static_cast<uint64_t>(window >> (first % 8)), bits);
  if (is_big_endian) return __builtin_bswap64(value) >> (64 - bits);
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(value << (64 - bits)) >> (64 - bits)) : value;
}

BpfCell BtfDecoder::Part::cell(ByteSpan bytes, size_t index) const {
  if (field.kind == BpfFieldKind::text || field.kind == BpfFieldKind::bytes) {
    const std::string_view all = as_text(bytes.subspan(first_bit / 8, bits / 8));
    return std::string(field.kind == BpfFieldKind::text ? all.substr(0, all.find('\0')) : all);
  }
  const uint64_t value = number(bytes, index);
  if (field.kind == BpfFieldKind::signed_number) return static_cast<int64_t>(value);
  if (field.kind == BpfFieldKind::real)
    return bits == 64 ? std::bit_cast<double>(value) : std::bit_cast<float>(static_cast<uint32_t>(value));
  if (field.kind != BpfFieldKind::enumerator) return value;
  if (const auto named = enumerators.find(low_bits(value, bits)); named != enumerators.end())
    return named->second;
  return is_signed ? std::to_string(static_cast<int64_t>(value)) : std::to_string(value);
}

std::vector<BpfField> BtfDecoder::fields() const {
  std::vector<BpfField> fields;
  fields.reserve(parts_.size());
  for (const Part& part : parts_) fields.push_back(part.field);
  return fields;
}

void BtfDecoder::append_cells(Bytes& data, ByteSpan bytes) const {
  for (const Part& part : parts_) {
    for (size_t i = 0; i < part.field.cells(); ++i) append_cell(data, part.cell(bytes, i));
  }
}

}  // namespace kreel::recorder
