#include "format/system/events/event_format.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/system/events/c_types.h"
#include "format/system/events/field_declarations.h"
#include "format/system/events/field_uses.h"

namespace kreel {
namespace {

constexpr size_t kLongestText = size_t{1} << 20;
constexpr size_t kLongestName = 256;
// Together these leave a quarter of a type's slots for the parts of a perf sample.
constexpr size_t kMostFields = limits::kSlotsPerType / 4;
constexpr uint32_t kMostSlotsAfterArray = limits::kSlotsPerType / 2;
// Twice the longest array that a probe can fetch.
constexpr uint32_t kLongestIntegerArray = 128;

struct Sections {
  std::string_view name;
  std::optional<uint32_t> id;
  std::vector<std::string_view> field_lines;
  std::string_view print_format;
};

Sections split_sections(std::string_view text) {
  if (text.size() > kLongestText) throw Error("it is longer than 1 MiB");
  Sections sections;
  constexpr std::string_view kPrint = "\nprint fmt:";
  if (const size_t at = text.find(kPrint); at != std::string_view::npos) {
    sections.print_format = trim(text.substr(at + kPrint.size()));
    text = text.substr(0, at);
  }
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with("name:")) {
      sections.name = trim(line.substr(5));
    } else if (line.starts_with("ID:")) {
      sections.id = to_integer<uint32_t>(trim(line.substr(3)));
    } else if (!line.empty() && line != "format:") {
      sections.field_lines.push_back(line);
    }
  }
  if (sections.name.empty() || sections.name.size() > kLongestName) throw Error("it has no usable name");
  if (!sections.id) throw Error("it has no ID");
  if (sections.field_lines.empty()) throw Error("it has no fields");
  if (sections.field_lines.size() > kMostFields)
    throw Error(fmt::format("it has over {} fields", kMostFields));
  return sections;
}

bool is_plain_char(std::string_view c_type) {
  const auto words = split(c_type.substr(0, c_type.find_first_of("[*")), ' ');
  return std::ranges::count(words, "char") > 0 && std::ranges::count(words, "unsigned") == 0;
}

// Code addresses that probes, and older kernels, print in hex.
bool is_code_address(std::string_view name) {
  constexpr std::string_view kNames[] = {"call_site", "callsite",   "caller",       "caller_ip",
                                         "ret_ip",    "__probe_ip", "__probe_func", "__probe_ret_ip"};
  return std::ranges::count(kNames, name) > 0;
}

Pointee find_pointee(const Field& field, FieldUse use) {
  if (field.holds_text() || field.element_size < 4) return Pointee::none;
  if (use.as_text && is_plain_char(field.c_type) && field.c_type.ends_with('*')) return Pointee::string;
  const bool has_address_name = is_code_address(field.name) && !field.is_signed;
  return use.as_symbol || has_address_name ? Pointee::symbol : Pointee::none;
}

uint8_t find_element_size(const FieldDeclaration& declared, uint8_t long_size) {
  const uint32_t size = declared.place.size;
  const bool is_fixed = declared.place.storage == FieldStorage::fixed;
  if (is_fixed && declared.length != 0 && size % declared.length == 0) {
    return is_integer_size(size / declared.length) ? static_cast<uint8_t>(size / declared.length) : 1;
  }
  const auto type = find_integer_type(declared.c_type, long_size);
  return type && (!is_fixed || size % type->size == 0) ? type->size : 1;
}

bool is_scalar(const FieldDeclaration& declared) {
  return !declared.is_array && is_integer_size(declared.place.size);
}

Field make_scalar(const FieldDeclaration& declared) {
  return {.name = declared.name,
          .c_type = declared.c_type,
          .element_size = static_cast<uint8_t>(declared.place.size),
          .is_signed = declared.is_signed};
}

Field make_array(const FieldDeclaration& declared, FieldUse use, uint8_t long_size, uint32_t slots_used) {
  Field field{.name = declared.name,
              .c_type = declared.c_type,
              .kind = FieldKind::bytes,
              .element_size = find_element_size(declared, long_size),
              .is_signed = declared.is_signed};
  const uint32_t length = declared.place.size / field.element_size;
  const bool is_fixed = declared.place.storage == FieldStorage::fixed;
  // A probe's array of strings is declared "__data_loc char[][2]", and holds locations instead of text.
  const bool is_flat = std::ranges::count(field.c_type, '[') <= 1;
  if (field.element_size == 1) {
    if (is_plain_char(field.c_type) && is_flat && use.as_text && !use.as_bytes)
      field.kind = FieldKind::string;
  } else if (is_fixed && length <= kLongestIntegerArray && slots_used + length <= kMostSlotsAfterArray) {
    field.kind = FieldKind::integers;
    field.slot_count = length;
  }
  return field;
}

EventFormat build_format(std::string_view system, const Sections& sections) {
  EventFormat format{.kernel_id = *sections.id};
  format.type.name = fmt::format("{}:{}", system, sections.name);
  format.type.print_format = sections.print_format;

  const std::vector<FieldDeclaration> declarations = parse_field_declarations(sections.field_lines);
  EventType scalars;
  for (const FieldDeclaration& declared : declarations) {
    if (is_scalar(declared)) scalars.add_field(make_scalar(declared));
  }
  const uint8_t long_size = infer_long_size(scalars);
  FieldUses uses = find_field_uses(sections.print_format);
  for (const FieldDeclaration& declared : declarations) {
    if (declared.name == "common_type") continue;
    const FieldUse use = uses[declared.name];
    Field field = is_scalar(declared) ? make_scalar(declared)
                                      : make_array(declared, use, long_size, format.type.slot_count);
    field.pointee = find_pointee(field, use);
    format.type.add_field(std::move(field));
    format.places.push_back(declared.place);
  }
  return format;
}

}  // namespace

EventFormat parse_event_format(std::string_view system, std::string_view text) {
  std::string_view name = "?";
  try {
    const Sections sections = split_sections(text);
    name = sections.name;
    return build_format(system, sections);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the format of event {}:{}: {}", printable(system), printable(name),
                            error.what()));
  }
}

}  // namespace kreel
