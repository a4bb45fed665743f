// The grammar that names events, for recording and for replay. docs/reference/selectors.md describes it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/base/error.h"
#include "format/model/event_type.h"

namespace kreel {

enum class SelectorKind : uint8_t {
  tracepoint,  // "sys:name", with globs
  counter,     // a name without a system: "cpu-clock", "cycles", "r01c2", a PMU's named event
  breakpoint,  // "mem:ADDR[:rwx]"
  kprobe,
  kretprobe,
  uprobe,
  uretprobe,
};

// One EVENT of a selector.
struct EventSelector {
  SelectorKind kind = SelectorKind::tracepoint;
  // "sched:sched_*", "cpu-clock", "mem:0x1000:w", "kprobe:free_percpu", "uprobe:malloc". Without globs,
  // this is the name of the EventType that recording it gives.
  std::string name;
  std::string modifiers;                     // of a counter: the "u" of "cpu-clock:u"
  std::string binary;                        // of a uprobe
  std::vector<std::string> fetch_arguments;  // of a probe, such as "ptr=%di"
  std::string filter;
  Properties attributes;

  // What the user typed, and where this event's name and filter start in it.
  std::string source;
  size_t name_position = 0;
  size_t filter_position = 0;

  bool is_uprobe() const { return kind == SelectorKind::uprobe || kind == SelectorKind::uretprobe; }
  bool is_probe() const {
    return is_uprobe() || kind == SelectorKind::kprobe || kind == SelectorKind::kretprobe;
  }

  // Whether the selector's name, which may be a glob, matches this type name.
  bool matches(std::string_view type_name) const;
};

// Throws a UsageError that marks the position of the mistake.
std::vector<EventSelector> parse_selector(std::string_view text);

// Returns text that parse_selector() turns back into an equal selector.
std::string to_string(const EventSelector& selector);

// "MESSAGE", then `text` on a line of its own with a caret under `position`.
UsageError error_at(std::string_view text, size_t position, std::string_view message);

// The error for a selector that matched none of `known_names`. It suggests the most similar name.
UsageError unknown_event(const EventSelector& selector, std::span<const std::string> known_names);

// Checks that the filter is valid for `type`, and that every field named by an attribute exists. Otherwise
// throws a UsageError that marks the position and suggests the most similar field name.
void check_selector(const EventSelector& selector, const EventType& type);

}  // namespace kreel
