#include "recorder/sources/events/selections.h"

#include <algorithm>
#include <utility>

#include "format/base/strings.h"
#include "recorder/sources/events/counters.h"

namespace kreel::recorder {
namespace {

UsageError unknown(const EventSelector& selector, Tracefs& tracefs) {
  std::vector<std::string> known = counter_names();
  if (tracefs.is_available())
    known.insert(known.end(), tracefs.event_names().begin(), tracefs.event_names().end());
  return unknown_event(selector, known);
}

std::vector<std::string> matching_names(const EventSelector& selector, Tracefs& tracefs) {
  if (selector.kind == SelectorKind::counter) {
    const auto counter = find_counter(selector.name);
    if (!counter || (selector.attributes.has("optional") && !can_sample(*counter))) return {};
  }
  if (selector.kind != SelectorKind::tracepoint) return {selector.name};
  if (tracefs.has_event(selector.name)) return {selector.name};
  std::vector<std::string> names = tracefs.event_names();
  std::erase_if(names, [&](const std::string& name) { return !selector.matches(name); });
  return names;
}

bool gives_same_samples(const EventSelector& a, const EventSelector& b) {
  if (a.name != b.name || a.filter != b.filter || a.modifiers != b.modifiers || a.binary != b.binary ||
      a.fetch_arguments != b.fetch_arguments || a.attributes.get("period") != b.attributes.get("period")) {
    return false;
  }
  // With a frequency, a tracepoint gives only some of its hits, so it differs from one without.
  if (a.kind != SelectorKind::counter && a.attributes.has("freq") != b.attributes.has("freq")) return false;
  return std::ranges::all_of(a.attributes, [&](const Properties::Entry& entry) {
    return entry.first == "freq" || entry.first == "max-stack" ||
           b.attributes.get(entry.first).value_or(entry.second) == entry.second;
  });
}

void absorb(Selection& into, const Selection& other) {
  const EventSelector &a = into.selector, &b = other.selector;
  // A burst's rate must not thin a counter that the user named.
  if (b.kind == SelectorKind::counter && is_for_bursts(other.use)) return;
  Properties attributes = a.attributes;
  attributes.set_all(b.attributes);
  for (const char* name : {"freq", "max-stack"}) {
    if (const auto most = std::max(count_attribute(a, name), count_attribute(b, name))) {
      attributes.set(name, std::to_string(*most));
    }
  }
  for (const EventSelector* one : {&a, &b}) {
    if (one->attributes.has("stack") && !one->attributes.has("max-stack")) attributes.erase("max-stack");
    if (!one->attributes.has("optional")) attributes.erase("optional");
  }
  into.selector.attributes = attributes;
  into.whole_machine |= other.whole_machine;
  into.use = std::min(into.use, other.use);
  into.triggers.insert(into.triggers.end(), other.triggers.begin(), other.triggers.end());
  into.bpf_filters.insert(into.bpf_filters.end(), other.bpf_filters.begin(), other.bpf_filters.end());
}

// If a trigger's event is also recorded unfiltered and all the time, the recorder tests the trigger's filter
// itself. Opening the event again with the filter would put those samples in the trace twice.
Selection widen_trigger(Selection trigger, const std::vector<Selection>& all) {
  if (trigger.triggers.empty()) return trigger;
  Selection whole = trigger;
  whole.triggers = {std::exchange(whole.selector.filter, "")};
  const auto records_it = [&](const Selection& other) {
    return other.use <= EventUse::named && gives_same_samples(other.selector, whole.selector);
  };
  return std::ranges::any_of(all, records_it) ? whole : trigger;
}

}  // namespace

std::vector<Selection> expand_selections(const std::vector<Selection>& selections, Tracefs& tracefs) {
  std::vector<Selection> expanded;
  for (Selection selection : selections) {
    // "pmu:name" has the same syntax as a tracepoint.
    if (selection.selector.kind == SelectorKind::tracepoint && find_counter(selection.selector.name))
      selection.selector.kind = SelectorKind::counter;
    const std::vector<std::string> names = matching_names(selection.selector, tracefs);
    if (names.empty() && !selection.selector.attributes.has("optional"))
      throw unknown(selection.selector, tracefs);
    for (const std::string& name : names) {
      EventSelector& selector = expanded.emplace_back(selection).selector;
      selector.name = name;
      if (selector.attributes.has("max-stack")) selector.attributes.set("stack");
    }
  }
  return expanded;
}

std::vector<Selection> merge_selections(const std::vector<Selection>& selections) {
  std::vector<Selection> merged;
  for (const Selection& asked : selections) {
    const Selection selection = widen_trigger(asked, selections);
    const auto same = std::ranges::find_if(merged, [&](const Selection& other) {
      return gives_same_samples(other.selector, selection.selector);
    });
    same == merged.end() ? merged.push_back(selection) : absorb(*same, selection);
  }
  return merged;
}

std::optional<uint64_t> count_attribute(const EventSelector& selector, std::string_view name) {
  return to_integer<uint64_t>(selector.attributes.get(name).value_or(""));
}

}  // namespace kreel::recorder
