#include "analyzer/replay/event_text/field_json.h"

#include "format/base/bytes.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {
namespace {

void write_integer(JsonWriter& json, const Field& field, uint64_t value) {
  if (is_address(field)) {
    json.address(value);
  } else if (field.is_signed) {
    json.number(static_cast<int64_t>(value));
  } else {
    json.number(value);
  }
}

void write_field(JsonWriter& json, const Field& field, const Record& record) {
  switch (field.kind) {
    case FieldKind::integer:
      write_integer(json, field, record.integer(field));
      break;
    case FieldKind::integers:
      json.open('[');
      for (uint32_t i = 0; i < field.slot_count; ++i) write_integer(json, field, record.element(field, i));
      json.close(']');
      break;
    case FieldKind::string:
      json.text(record.text(field));
      break;
    case FieldKind::bytes:
      json.open('[');
      for (const uint8_t byte : as_byte_span(record.text(field))) json.number(uint64_t{byte});
      json.close(']');
      break;
  }
}

}  // namespace

bool is_address(const Field& field) {
  return field.pointee != Pointee::none || field.c_type.ends_with('*') ||
         field.name == sample_field::kAddress || field.name == sample_field::kIp;
}

void write_fields(JsonWriter& json, const Event& event) {
  json.open('{');
  for (const Field& field : event.type->fields) {
    if (!is_stack_copy(field)) write_field(json.key(field.name), field, event.record);
  }
  json.close('}');
}

}  // namespace kreel::analyzer
