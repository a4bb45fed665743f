#include "format/recording/presets/preset_choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

void add_stacks_if_none(std::vector<PresetEvent>& events) {
  std::vector<PresetEvent> with_stacks;
  for (const PresetEvent& event : events) {
    for (EventSelector& selector : parse_selector(event.selector)) {
      if (selector.attributes.has("stack")) return;
      selector.attributes.set("stack");
      with_stacks.push_back({to_string(selector), event.whole_machine});
    }
  }
  events = std::move(with_stacks);
}

void set_use(std::vector<PresetEvent>& events, EventUse use) {
  for (PresetEvent& event : events) event.use = use;
}

void add_for_bursts(PresetPlan part, EventUse use, Machine& machine, PresetPlan& sum) {
  for (const PresetEvent& event : part.events) {
    for (const EventSelector& selector : parse_selector(event.selector)) {
      if (!machine.has_event(selector.name)) return;
    }
  }
  set_use(part.events, use);
  sum.events.insert(sum.events.end(), part.events.begin(), part.events.end());
  sum.settings.set_all(part.settings);
}

}  // namespace

void PresetChoice::declare(Options& options) {
  options.value("--preset", "NAME[,NAME]", "Record a named set of events",
                [this](std::string_view names) { choose(names); });
  for (const PresetEntry& entry : entries_) {
    for (const PresetOption& option : entry.preset->options()) {
      auto shared = std::ranges::find(options_, option.names, [](auto& other) { return other.option.names; });
      if (shared == options_.end()) shared = options_.insert(shared, {option});
      shared->owners.push_back(entry.name);
      shared->setters.push_back(option.set);
    }
  }
  options.group("Preset options");
  for (const SharedOption& shared : options_) {
    const auto set = [this, &shared](std::string_view text) {
      given_.push_back(&shared);
      for (const Options::Setter& setter : shared.setters) setter(text);
    };
    const std::string help = join(shared.owners, ", ") + ": " + shared.option.help;
    if (shared.option.value_name.empty()) {
      options.flag(shared.option.names, help, set);
    } else {
      options.value(shared.option.names, shared.option.value_name, help, set);
    }
  }
}

void PresetChoice::choose(std::string_view names) {
  if (names.empty()) find(names);
  for (const std::string_view name : split(names, ',')) add_once(chosen_, find(trim(name)).name);
}

const PresetEntry& PresetChoice::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &PresetEntry::name);
  if (found != entries_.end()) return *found;
  std::vector<std::string> names;
  for (const PresetEntry& entry : entries_) names.push_back(entry.name);
  const std::string hint = did_you_mean(name, names);
  throw UsageError(fmt::format("there is no preset '{}'{}", name,
                               hint.empty() ? "; the presets are " + join(names, ", ") : hint));
}

PresetPlan PresetChoice::plan(Machine& machine, bool stacks, bool bursts) const {
  PresetPlan sum{.includes = chosen_};
  const auto is_served = [&](const SharedOption* given) {
    return std::ranges::any_of(given->owners, [&](auto& owner) { return is_one_of(owner, sum.includes); });
  };
  if (chosen_.empty()) {
    // A shared option selects its first preset, unless another option already selected one of its presets.
    std::vector<const SharedOption*> given = given_;
    std::ranges::stable_sort(given, {}, [](const SharedOption* one) { return one->owners.size(); });
    for (const SharedOption* one : given) {
      if (!is_served(one)) sum.includes.push_back(one->owners.front());
    }
  }
  const size_t named = sum.includes.size();
  for (size_t i = 0; i < sum.includes.size(); ++i) {
    PresetPlan part = find(sum.includes[i]).preset->plan(machine);
    std::erase_if(part.events, [&](const PresetEvent& event) { return is_for_bursts(event.use) && !bursts; });
    if (stacks) add_stacks_if_none(part.events);
    sum.adaptive.insert(sum.adaptive.end(), part.adaptive.begin(), part.adaptive.end());
    for (const auto& [name, use] : sum.adaptive) {
      if (i >= named && name == sum.includes[i]) set_use(part.events, use);
    }
    sum.events.insert(sum.events.end(), part.events.begin(), part.events.end());
    sum.settings.set_all(part.settings);
    for (const std::string& name : part.includes) add_once(sum.includes, name);
    for (const std::string& warning : part.warnings) add_once(sum.warnings, warning);
    sum.task_states |= part.task_states;
    sum.counters |= part.counters;
    sum.counted.insert(sum.counted.end(), part.counted.begin(), part.counted.end());
    if (part.count_interval) sum.count_interval = part.count_interval;
    if (part.followed) sum.followed = part.followed;
    sum.allocator_files.insert(sum.allocator_files.end(), part.allocator_files.begin(),
                               part.allocator_files.end());
  }
  for (const auto& [name, use] : sum.adaptive) {
    if (bursts && is_for_bursts(use) && !is_one_of(name, sum.includes))
      add_for_bursts(find(name).preset->plan(machine), use, machine, sum);
  }
  for (const SharedOption* given : given_) {
    if (!is_served(given)) {
      throw UsageError(fmt::format("{} needs --preset {}", given->option.names, join(given->owners, " or ")));
    }
  }
  return sum;
}

std::string PresetChoice::describe() const {
  std::string text;
  for (const PresetEntry& entry : entries_) text += fmt::format("  {:<12}{}\n", entry.name, entry.summary);
  return text;
}

}  // namespace kreel
