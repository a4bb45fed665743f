#include "recorder/sources/events/event_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/printable.h"
#include "format/recording/selectors/glob.h"
#include "format/recording/selectors/selector.h"
#include "recorder/log/messages.h"
#include "recorder/machine/tracefs.h"
#include "recorder/sources/events/counters.h"

namespace kreel::recorder {
namespace {

bool is_usable_counter(const std::string& name) {
  try {
    const auto counter = find_counter(name);
    return counter && can_sample(*counter);
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> all_names(Tracefs& tracefs) {
  std::vector<std::string> names = counter_names();
  std::erase_if(names, [](const std::string& name) { return !is_usable_counter(name); });
  try {
    const std::vector<std::string>& tracepoints = tracefs.event_names();
    names.insert(names.end(), tracepoints.begin(), tracepoints.end());
  } catch (const Error& error) {
    if (names.empty()) throw;
    warn(fmt::format("tracepoints are not listed: {}", error.what()));
  }
  return names;
}

void print_fields(const EventType& type) {
  for (const Field& field : type.fields) {
    if (field.name.starts_with("common_")) continue;
    print_text(fmt::format("    {:<24} {}\n", printable(field.name), printable(field.c_type)));
  }
}

}  // namespace

void list_events(std::string_view pattern) {
  Tracefs tracefs;
  const std::vector<std::string> names = all_names(tracefs);
  const bool is_exact =
      pattern.find_first_of("*?[") != std::string_view::npos || std::ranges::count(names, pattern) > 0;
  const std::string glob = is_exact ? std::string(pattern) : fmt::format("*{}*", pattern);
  bool any = false;
  for (const std::string& name : names) {
    const size_t colon = name.find(':');
    if (!glob_matches(glob, name) && !glob_matches(glob, std::string_view(name).substr(colon + 1))) continue;
    any = true;
    print_text(printable(name) + "\n");
    if (!pattern.empty() && colon != std::string::npos) print_fields(tracefs.format(name).type);
  }
  if (!any) throw unknown_event({.name = std::string(pattern)}, names);
}

}  // namespace kreel::recorder
