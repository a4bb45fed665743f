#include "analyzer/files/redact/redacted_info.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/privacy/public_names.h"
#include "format/base/strings.h"
#include "format/model/overhead_note.h"
#include "format/recording/selectors/attributes.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {
namespace {

// Removes and returns a quoted text, a word, or else one character.
std::string_view take_token(std::string_view& text) {
  size_t length = static_cast<size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
  if (is_quote(text[0])) length = std::min(text.find(text[0], 1), text.size() - 1) + 1;
  const std::string_view token = text.substr(0, std::max<size_t>(length, 1));
  text.remove_prefix(token.size());
  return token;
}

std::optional<uint64_t> parse_number(std::string_view word) {
  if (word.starts_with("0x") || word.starts_with("0X")) return to_integer<uint64_t>(word.substr(2), 16);
  return to_integer<uint64_t>(word, word.starts_with('0') ? 8 : 10);
}

class InfoRedactor {
 public:
  InfoRedactor(Disguise& disguise, bool strip_symbols) : disguise_(disguise), strip_symbols_(strip_symbols) {}

  void redact(EventType& type) {
    const std::string filter = redact_filter(type);
    type.attributes = redact_attributes(type.attributes);
    EventSelector selector = parse(type.selector);
    selector.binary = disguise_.path(selector.binary);
    const bool names_user_function = type.name.starts_with("uprobe:") || type.name.starts_with("uretprobe:");
    if (names_user_function && strip_symbols_ && !is_system_library_name(selector.binary)) {
      const size_t start = type.name.find(':') + 1;
      type.name =
          type.name.substr(0, start) + disguise_.secret().pseudonym("function", type.name.substr(start));
    }
    selector.name = type.name = redact_constants(type.name);
    selector.filter = type.filter = filter;
    selector.attributes = redact_attributes(selector.attributes);
    for (std::string& argument : selector.fetch_arguments) argument = redact_constants(argument);
    if (!type.selector.empty()) type.selector = to_string(selector);
  }

  // Numbers, CPU lists and the names of slab caches stay usable, because analyses read them from settings.
  std::string redact_setting(std::string_view name, std::string_view value) {
    if (name == kScopeCgroupSetting) return disguise_.cgroup_path(value);
    if ((name == overhead_note::kBudgetSetting || name == overhead_note::kSlownessSetting) &&
        value.find_first_not_of("0123456789.") == std::string_view::npos &&
        value.find('.') == value.rfind('.'))
      return std::string(value);
    const bool is_numeric = value.find_first_not_of("0123456789,-/ ") == std::string_view::npos;
    if (name.ends_with("_ns") && is_numeric) return std::string(value);
    if (is_numeric || parse_number(value)) return redact_constants(value);
    return disguise_.text(name.ends_with("cache") ? FieldRole::kernel_name : FieldRole::text, value);
  }

 private:
  // A selector that cannot be parsed is dropped entirely.
  static EventSelector parse(std::string_view selector) try {
    const std::vector<EventSelector> events = parse_selector(selector);
    return events.size() == 1 ? events[0] : EventSelector{};
  } catch (const UsageError&) {
    return {};
  }

  Properties redact_attributes(const Properties& attributes) {
    Properties result;
    for (const auto& [name, value] : attributes) {
      const Attribute* known = find_attribute(name);
      const bool is_free_text = known == nullptr || known->value == AttributeValue::text;
      result.set(name, is_free_text ? redact_setting(name, value) : value);
    }
    return result;
  }

  std::string redact_number(std::string_view word, const Field& field, FieldRole role) {
    const auto number = parse_number(word);
    const uint64_t hidden = number ? disguise_.number(field, role, *number) : 0;
    return !number || hidden == *number ? std::string(word) : fmt::format("{:#x}", hidden);
  }

  // Addresses and quoted texts, as in "mem:0xffffffff82000000" or a probe's arguments.
  std::string redact_constants(std::string_view text) {
    std::string result;
    while (!text.empty()) {
      const std::string_view token = take_token(text);
      result += is_quote(token[0]) ? redact_quoted(token, FieldRole::text)
                                   : redact_number(token, Field{}, FieldRole::large_word);
    }
    return result;
  }

  std::string redact_quoted(std::string_view token, FieldRole role) {
    const std::string_view text = token.substr(1, std::max<size_t>(token.size(), 2) - 2);
    // Keep patterns for kernel threads, such as "migration/*", which presets use.
    const bool names_kernel_threads =
        text.ends_with("/*") && is_kernel_thread_name(std::string(text.substr(0, text.size() - 1)) + "0");
    if (names_kernel_threads) return std::string(token);
    const bool keeps_meaning = role == FieldRole::task_name || role == FieldRole::kernel_name;
    return '"' + disguise_.text(keeps_meaning ? role : FieldRole::text, text) + '"';
  }

  // Each constant is disguised in the same way as the field that it is compared with.
  std::string redact_filter(const EventType& type) {
    const std::vector<FieldRole> roles = field_roles(type, disguise_.addresses().pointer_size());
    std::string result;
    Field field;
    FieldRole role = FieldRole::word;
    for (std::string_view rest = type.filter; !rest.empty();) {
      const std::string_view token = take_token(rest);
      if (const Field* named = type.find_field(token)) {
        field = *named;
        role = roles[static_cast<size_t>(named - type.fields.data())];
      } else if (token == "comm" || token == "COMM" || token == "cpu" || token == "CPU" ||
                 token == "common_cpu") {
        field = {};
        role = token.ends_with("m") || token.ends_with("M") ? FieldRole::task_name : FieldRole::number;
      }
      const std::string_view before = trim(result);
      const bool is_mask = before.ends_with('&');
      result += is_quote(token[0]) ? redact_quoted(token, role)
                                   : redact_number(token, field, is_mask ? FieldRole::number : role);
    }
    return result;
  }

  Disguise& disguise_;
  bool strip_symbols_;
};

}  // namespace

void redact_info(TraceInfo& info, Disguise& disguise, bool strip_symbols) {
  const auto replace = [&](std::string_view kind, std::string& text) {
    if (!text.empty()) text = disguise.secret().pseudonym(kind, text);
  };
  replace("host", info.host);
  replace("cgroup", info.scope.cgroup);
  if (!info.command_line.empty())
    info.command_line = {disguise.secret().pseudonym("command", join(info.command_line, " "))};

  InfoRedactor redactor(disguise, strip_symbols);
  Properties settings;
  for (const auto& [name, value] : info.settings) settings.set(name, redactor.redact_setting(name, value));
  info.settings = std::move(settings);
  for (EventType& type : info.types) redactor.redact(type);
}

}  // namespace kreel::analyzer
