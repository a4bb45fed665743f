#include "format/system/events/field_declarations.h"

#include <fmt/core.h>
extern "C" {
#include <traceevent/event-parse.h>
}

#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr size_t kLongestLine = 512;

[[noreturn]] void refuse(std::string_view line, std::string_view reason) {
  throw Error(fmt::format("{} in '{}'", reason, printable(line.substr(0, 120))));
}

// Compilers leave annotations in types: "const char __attribute__((user)) * name".
std::string without_attributes(std::string text) {
  for (size_t start = 0; (start = text.find("__attribute__")) != std::string::npos;) {
    size_t end = text.find('(', start);
    for (int depth = 0; end < text.size();) {
      depth += text[end] == '(' ? 1 : text[end] == ')' ? -1 : 0;
      ++end;
      if (depth == 0) break;
    }
    text.erase(start, text.find_first_not_of(' ', end) - start);
  }
  return text;
}

// Returns a simplified declaration that is safe for libtraceevent, and puts the real type in `c_type`. The
// original's array length may be any C expression, and libtraceevent knows only some type names.
std::string checked_declaration(std::string_view line, std::string_view declaration, std::string& c_type) {
  const std::string plain = without_attributes(std::string(declaration));
  std::string_view head = trim(plain);
  std::string_view brackets;
  if (head.ends_with(']')) {
    const size_t first_bracket = head.find('[', head.starts_with("__") ? head.find("] ") + 1 : 0);
    if (first_bracket == std::string_view::npos) refuse(line, "unbalanced brackets");
    brackets = head.substr(first_bracket);
    head = trim(head.substr(0, first_bracket));
  }
  const std::string_view name(std::find_if_not(head.rbegin(), head.rend(), is_word_character).base(),
                              head.end());
  const std::string_view type = trim(head.substr(0, head.size() - name.size()));
  if (name.empty() || type.empty() || absl::ascii_isdigit(name[0])) {
    refuse(line, "a field needs a type and a name");
  }
  c_type = fmt::format("{}{}", type, brackets);
  for (const std::string_view dynamic : {"__data_loc ", "__rel_loc "}) {
    if (type.starts_with(dynamic)) return fmt::format("{}char[] {}", dynamic, name);
  }
  if (brackets.empty()) return fmt::format("int {}", name);
  const auto length = to_integer<uint16_t>(brackets.substr(1, brackets.size() - 2));
  return fmt::format("int {}[{}]", name, length.value_or(0));
}

uint16_t checked_number(std::string_view line, std::string_view part, std::string_view label) {
  part = trim(part);
  const auto number =
      part.starts_with(label) ? to_integer<uint16_t>(part.substr(label.size())) : std::nullopt;
  if (!number) refuse(line, fmt::format("expected '{}' and a number below 65536", label));
  return *number;
}

std::string checked_line(std::string_view line, std::string& c_type) {
  if (line.size() > kLongestLine) refuse(line, "too long a line");
  if (std::ranges::any_of(line, [](char c) { return c != '\t' && (c < ' ' || c > '~'); })) {
    refuse(line, "a character that is not plain text");
  }
  const std::vector<std::string_view> parts = split(line, ';');
  if (parts.size() < 4 || !line.starts_with("field:")) refuse(line, "expected a field, offset and size");
  // Kernels before 2.6.33 do not state the sign.
  const bool is_signed = parts.size() > 4 && checked_number(line, parts[3], "signed:") != 0;
  return fmt::format("\tfield:{};\toffset:{};\tsize:{};\tsigned:{:d};\n",
                     checked_declaration(line, parts[0].substr(parts[0].find(':') + 1), c_type),
                     checked_number(line, parts[1], "offset:"), checked_number(line, parts[2], "size:"),
                     is_signed);
}

void fill(FieldDeclaration& declaration, const tep_format_field& field) {
  declaration.name = field.name;
  declaration.place = {static_cast<uint32_t>(field.offset), static_cast<uint32_t>(field.size)};
  declaration.is_signed = (field.flags & TEP_FIELD_IS_SIGNED) != 0;
  declaration.is_array = (field.flags & TEP_FIELD_IS_ARRAY) != 0;
  declaration.length = field.arraylen;
  if (field.size == 0) {
    declaration.place.storage = FieldStorage::tail;
  } else if ((field.flags & TEP_FIELD_IS_DYNAMIC) != 0 && field.size == 4) {
    const bool is_relative = (field.flags & TEP_FIELD_IS_RELATIVE) != 0;
    declaration.place.storage = is_relative ? FieldStorage::rel_loc : FieldStorage::data_loc;
  }
}

}  // namespace

std::vector<FieldDeclaration> parse_field_declarations(std::span<const std::string_view> lines) {
  std::vector<FieldDeclaration> declarations(lines.size());
  // Omit the real print format: libtraceevent evaluates parts of it, and can crash on a division by zero.
  std::string text = "name: event\nID: 1\nformat:\n";
  for (size_t i = 0; i < lines.size(); ++i) text += checked_line(lines[i], declarations[i].c_type);
  text += "\n\nprint fmt: \"\"\n";

  static std::mutex tokenizer;  // libtraceevent keeps its position in globals
  const std::lock_guard lock(tokenizer);
  tep_set_loglevel(TEP_LOG_NONE);
  const std::unique_ptr<tep_handle, void (*)(tep_handle*)> handle(tep_alloc(), tep_free);
  tep_event* event = nullptr;
  if (!handle || tep_parse_format(handle.get(), &event, text.data(), text.size(), "system") != 0) {
    throw Error("libtraceevent cannot read its fields");
  }
  const tep_format_field* field = event->format.common_fields;
  for (FieldDeclaration& declaration : declarations) {
    if (field == nullptr) throw Error("libtraceevent skipped one of its fields");
    fill(declaration, *field);
    field = field->next;
  }
  return declarations;
}

}  // namespace kreel
