#include <algorithm>

#include "format/system/events/c_types.h"
#include "format/system/events/event_format.h"

namespace kreel {
namespace {

std::string_view slice(ByteSpan raw, size_t offset, size_t size) {
  return offset < raw.size() ? as_text(raw).substr(offset, size) : std::string_view();
}

std::string_view array_at(ByteSpan raw, const FieldPlace& place) {
  if (place.storage == FieldStorage::fixed) return slice(raw, place.offset, place.size);
  if (place.storage == FieldStorage::tail) return slice(raw, place.offset, raw.size());
  const size_t end = size_t{place.offset} + sizeof(uint32_t);
  if (end > raw.size()) return {};
  const auto location = load<uint32_t>(raw.data() + place.offset);
  return slice(raw, (location & 0xffff) + (place.storage == FieldStorage::rel_loc ? end : 0), location >> 16);
}

}  // namespace

RecordDecoder::RecordDecoder(const EventFormat& format) {
  // The type may have gained fields that do not come from the raw record.
  for (size_t i = 0; i < format.places.size(); ++i) {
    const Field& field = format.type.fields[i];
    const FieldPlace& place = format.places[i];
    if (field.holds_text()) {
      arrays_.push_back({place, field.slot, field.kind == FieldKind::string});
      continue;
    }
    for (uint32_t k = 0; k < field.slot_count; ++k) {
      const uint32_t end = place.offset + (k + 1) * field.element_size;
      const IntegerType type = element_type(field);
      integers_.push_back({end, field.slot + k, type});
      // Load the 8 bytes that end with the field. For a field near the start, load the record's first 8.
      const uint32_t start = std::max(end, 8U) - 8;
      const auto spare = static_cast<uint8_t>(64 - 8 * type.size);
      if (spare == 0) {
        words_.push_back({start, field.slot + k});
      } else {
        parts_.push_back({start, field.slot + k, static_cast<uint8_t>(8 * (start + 8 - end)), spare,
                          ~uint64_t{0} >> (type.is_signed ? 0 : spare)});
      }
      integers_end_ = std::max(integers_end_, end);
    }
  }
}

void RecordDecoder::decode(ByteSpan raw, uint64_t* values, std::string_view* strings) const {
  if (raw.size() >= integers_end_) [[likely]] {
    for (const WordStep step : words_) values[step.slot] = load<uint64_t>(raw.data() + step.offset);
    for (const PartStep step : parts_) {
      const auto top = static_cast<int64_t>(load<uint64_t>(raw.data() + step.offset) << step.bits_above);
      values[step.slot] = static_cast<uint64_t>(top >> step.spare_bits) & step.mask;
    }
  } else {
    for (const IntegerStep& step : integers_) {
      const uint8_t size = step.type.size;
      const uint64_t word =
          step.end <= raw.size() ? read_integer(slice(raw, step.end - size, size), size) : 0;
      values[step.slot] = step.type.convert(word);
    }
  }
  for (const ArrayStep& step : arrays_) {
    const std::string_view bytes = array_at(raw, step.place);
    strings[step.slot] = step.is_string ? bytes.substr(0, bytes.find('\0')) : bytes;
    values[step.slot] = step.slot;
  }
}

}  // namespace kreel
