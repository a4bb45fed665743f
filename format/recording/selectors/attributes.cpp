#include "format/recording/selectors/attributes.h"

#include <algorithm>

#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr Attribute kAttributes[] = {
    {"stack", AttributeValue::none, "stack"},
    {"max-stack", AttributeValue::count, "max-stack=32"},
    {"alias", AttributeValue::text, "alias=NAME"},
    {"top-by", AttributeValue::number_fields, "top-by=FIELD"},
    {"top-add", AttributeValue::number_fields, "top-add=FIELD"},
    {"ptr", AttributeValue::number_field, "ptr=FIELD"},
    {"size", AttributeValue::number_field, "size=FIELD"},
    {"delay", AttributeValue::number_field, "delay=FIELD"},
    {"num", AttributeValue::number_field, "num=FIELD"},
    {"comm", AttributeValue::key_fields, "comm=FIELD"},
    {"key", AttributeValue::key_fields, "key=FIELD or key=FIELD+FIELD"},
    {"freq", AttributeValue::count, "freq=99"},
    {"period", AttributeValue::count, "period=1000"},
    {"untraced", AttributeValue::none, "untraced"},
    {"role", AttributeValue::role, "role=alloc or role=free"},
    {"split-lock", AttributeValue::none, "split-lock"},
    {"optional", AttributeValue::none, "optional"},
};

bool is_field_name(std::string_view text) {
  return !text.empty() && text.find_first_of("+ \t") == std::string_view::npos;
}

}  // namespace

const Attribute* find_attribute(std::string_view name) {
  const auto* found = std::ranges::find(kAttributes, name, &Attribute::name);
  return found == std::end(kAttributes) ? nullptr : found;
}

std::vector<std::string> attribute_names() {
  std::vector<std::string> names;
  for (const Attribute& attribute : kAttributes) names.emplace_back(attribute.name);
  return names;
}

bool accepts(const Attribute& attribute, std::string_view value) {
  switch (attribute.value) {
    case AttributeValue::none:
      return value.empty();
    case AttributeValue::count:
      return to_integer<int64_t>(value).value_or(0) > 0;
    case AttributeValue::text:
      return !value.empty();
    case AttributeValue::role:
      return value == "alloc" || value == "free";
    case AttributeValue::number_field:
      return is_field_name(value);
    case AttributeValue::number_fields:
    case AttributeValue::key_fields:
      return !value.empty() && std::ranges::all_of(split(value, '+'), is_field_name);
  }
  return false;
}

}  // namespace kreel
