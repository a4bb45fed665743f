#include "format/model/event_type.h"

#include <algorithm>

namespace kreel {

const Field& EventType::add_field(Field field) {
  field.slot = slot_count;
  slot_count += field.slot_count;
  return fields.emplace_back(std::move(field));
}

const Field* EventType::find_field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Field* EventType::find_integer(std::string_view field_name) const {
  const Field* field = find_field(field_name);
  return field != nullptr && field->kind == FieldKind::integer ? field : nullptr;
}

const Field* EventType::find_text(std::string_view field_name) const {
  const Field* field = find_field(field_name);
  return field != nullptr && field->holds_text() ? field : nullptr;
}

std::vector<std::string> EventType::field_names() const {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

}  // namespace kreel
