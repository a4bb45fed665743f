#include "format/recording/selectors/selector.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/utf8.h"
#include "format/recording/selectors/glob.h"

namespace kreel {
namespace {

std::string in_quotes(std::string_view text) {
  return fmt::format("{0}{1}{0}", text.find('"') == std::string_view::npos ? '"' : '\'', text);
}

std::string attribute_text(const Properties::Entry& attribute) {
  const auto& [name, value] = attribute;
  if (value.empty()) return name;
  const auto has = [&text = value](std::string_view set) { return text.find_first_of(set) != text.npos; };
  // A value with both kinds of quote cannot be quoted. It needs no quoting, as the parser found it balanced.
  const bool wrap =
      (has("/,(){}\"' \t\r\n") || printable(value) != value || has("\xe2")) && !(has("\"") && has("'"));
  return name + "=" + (wrap ? in_quotes(value) : value);
}

// Formats a filter for use in a selector. Parentheses protect any '/' or ',' that came from --filter.
std::string filter_text(const std::string& filter) {
  char quote = 0;
  int depth = 0;
  for (const char c : filter) {
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : quote == c ? '\0' : quote;
      continue;
    }
    depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
    if (depth == 0 && (c == '/' || c == ',')) return "(" + filter + ")";
  }
  return filter;
}

std::string_view without_system(std::string_view name) { return name.substr(name.find(':') + 1); }

// An exact event name with a wrong or missing system is a better suggestion than any similar spelling.
std::string suggest_event(std::string_view name, std::span<const std::string> known_names) {
  const auto same = std::ranges::find(known_names, without_system(name), without_system);
  if (same != known_names.end()) return did_you_mean(*same, {&*same, 1});
  const std::string system = std::string(name.substr(0, name.find(':'))) + ":";
  const bool is_system =
      std::ranges::any_of(known_names, [&](const std::string& known) { return known.starts_with(system); });
  const std::string whole_system = system + "*";
  if (is_system && system.size() > name.size()) return did_you_mean(whole_system, {&whole_system, 1});
  // "sched:switch" for "sched:sched_switch".
  const auto longer = std::ranges::find_if(known_names, [&](const std::string& known) {
    return known.starts_with(system) && known.ends_with("_" + std::string(without_system(name)));
  });
  std::string nearest = did_you_mean(longer != known_names.end() ? *longer : name, known_names);
  if (!nearest.empty() || system.size() <= name.size()) return nearest;
  // "sched_swich", misspelt and without its system.
  std::vector<std::string> short_names;
  for (const std::string& known : known_names) short_names.emplace_back(without_system(known));
  const auto short_name = nearest_name(name, short_names);
  return short_name ? suggest_event(*short_name, known_names) : "";
}

}  // namespace

bool EventSelector::matches(std::string_view type_name) const { return glob_matches(name, type_name); }

std::string to_string(const EventSelector& selector) {
  std::string text = selector.name;
  if (!selector.modifiers.empty()) text += ":" + selector.modifiers;
  if (!selector.binary.empty()) text += "@" + in_quotes(selector.binary);
  if (!selector.fetch_arguments.empty()) text += "(" + join(selector.fetch_arguments, ",") + ")";
  if (selector.filter.empty() && selector.attributes.empty()) return text;
  text += "/" + filter_text(selector.filter) + "/";
  for (const auto& attribute : selector.attributes) text += attribute_text(attribute) + "/";
  return text;
}

UsageError error_at(std::string_view text, size_t position, std::string_view message) {
  constexpr size_t kShownEachSide = 72;
  position = std::min(position, text.size());
  const size_t first = position - std::min(position, kShownEachSide);
  const std::string before = (first > 0 ? "..." : "") + printable(text.substr(first, position - first));
  const std::string after = printable(text.substr(position, kShownEachSide)) +
                            (text.size() - position > kShownEachSide ? "..." : "");
  return UsageError(fmt::format("{}\n  {}{}\n  {:{}}^", message, before, after, "", width_of(before)));
}

UsageError unknown_event(const EventSelector& selector, std::span<const std::string> known_names) {
  const bool is_glob = selector.name.find_first_of("*?[") != std::string::npos;
  const std::string message = fmt::format("{} '{}'{}", is_glob ? "no event matches" : "unknown event",
                                          selector.name, suggest_event(selector.name, known_names));
  if (selector.source.empty()) return UsageError(message);
  return error_at(selector.source, selector.name_position, message);
}

}  // namespace kreel
