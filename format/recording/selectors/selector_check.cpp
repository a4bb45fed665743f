#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"
#include "format/recording/selectors/attributes.h"
#include "format/recording/selectors/filter_syntax.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

void check_filter(const EventSelector& selector, const EventType& type) {
  const auto problem = parse_filter(selector.filter, type).error;
  if (!problem) return;
  // An option such as --filter may have replaced the filter that `source` shows.
  const std::string_view source = selector.source;
  const size_t start = std::min(selector.filter_position, source.size());
  if (source.substr(start).starts_with(selector.filter)) {
    throw error_at(source, start + problem->position, problem->message);
  }
  throw error_at(selector.filter, problem->position, problem->message);
}

UsageError attribute_error(const EventSelector& selector, std::string_view attribute, std::string_view field,
                           const std::string& message) {
  const std::string_view source = selector.source;
  const size_t start =
      source.find(fmt::format("{}=", attribute), selector.filter_position + selector.filter.size());
  const size_t position = start == source.npos ? start : source.find(field, start + attribute.size());
  if (position == source.npos) return UsageError(fmt::format("{}={}: {}", attribute, field, message));
  return error_at(source, position, message);
}

void check_field(const EventSelector& selector, const EventType& type, const Attribute& attribute,
                 std::string_view name) {
  const bool is_key = attribute.value == AttributeValue::key_fields;
  std::vector<std::string> others;
  if (is_key) others = {"cpu", "pid", "tid", "comm"};
  const Field* field = type.find_field(name);
  const bool is_generic = is_key && (name == "CPU" || name == "PID" || name == "TID" || name == "COMM");
  if (field == nullptr && !is_generic && std::ranges::count(others, name) == 0) {
    throw attribute_error(selector, attribute.name, name, unknown_field_message(type, name, others));
  }
  if (!is_key && field->holds_text()) {
    throw attribute_error(selector, attribute.name, name,
                          fmt::format("{} needs a number, and '{}' is not one", attribute.name, name));
  }
}

bool names_fields(AttributeValue value) {
  return value == AttributeValue::number_field || value == AttributeValue::number_fields ||
         value == AttributeValue::key_fields;
}

}  // namespace

void check_selector(const EventSelector& selector, const EventType& type) {
  check_filter(selector, type);
  for (const auto& [name, value] : selector.attributes) {
    const Attribute* attribute = find_attribute(name);
    if (attribute == nullptr || !names_fields(attribute->value)) continue;
    for (const std::string_view field : split(value, '+')) check_field(selector, type, *attribute, field);
  }
}

}  // namespace kreel
