#include "analyzer/replay/event_key.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {

EventKey::EventKey(std::string_view text, const EventType& type) {
  for (const std::string_view name : split(text, '+')) parts_.push_back(resolve(trim(name), type));
  if (parts_.empty() || parts_.size() > kMostParts)
    throw UsageError(fmt::format("the key '{}' must have 1 to {} parts, joined by '+'", text, kMostParts));
}

EventKey::Part EventKey::resolve(std::string_view name, const EventType& type) {
  if (const Field* field = type.find_text(name)) return {Source::text, field, false};
  if (const Field* field = type.find_integer(name))
    return {Source::integer, field, field->c_type == "pid_t" || name == "pid" || name.ends_with("_pid")};
  if (type.find_field(name) != nullptr)
    throw UsageError(fmt::format("'{}' of {} is an array, and cannot be a key", name, type.name));

  std::vector<std::string> names{"cpu", "pid", "tid", "comm", "cgroup"};
  constexpr std::array<std::string_view, 5> kCapitals{"CPU", "PID", "TID", "COMM", "CGROUP"};
  for (size_t i = 0; i < names.size(); ++i) {
    if (name != names[i] && name != kCapitals[i]) continue;
    const auto source = static_cast<Source>(i);
    return {source, nullptr, source == Source::pid || source == Source::tid};
  }
  for (std::string& field : type.field_names()) names.push_back(std::move(field));
  throw UsageError(fmt::format(
      "{} has no field '{}' to be its key{}\nGive it a key of its own, as in '{}//key=FIELD/'. It has: {}",
      type.name, name, did_you_mean(name, names), type.name, join(names, ", ")));
}

bool EventKey::keeps_to_a_cpu() const { return std::ranges::count(parts_, Source::cpu, &Part::source) > 0; }

bool EventKey::keeps_to_a_process() const {
  return std::ranges::any_of(parts_, [](const Part& part) {
    return part.source == Source::pid || part.source == Source::tid ||
           (part.field != nullptr && part.field->name == "common_pid");
  });
}

uint64_t EventKey::read(const Part& part, const Event& event) {
  switch (part.source) {
    case Source::cpu:
      return raw(event.cpu);
    case Source::pid:
      return static_cast<uint64_t>(raw(event.task->pid));
    case Source::tid:
      return static_cast<uint64_t>(raw(event.task->tid));
    case Source::comm:
      return std::hash<std::string_view>{}(event.task->comm.view());
    case Source::cgroup:
      return event.task->cgroup != nullptr ? event.task->cgroup->key() : 0;
    case Source::text:
      return std::hash<std::string_view>{}(event.record.text(*part.field));
    case Source::integer:
      break;
  }
  return event.record.integer(*part.field);
}

EventKey::Values EventKey::of(const Event& event) const {
  Values values{};
  for (size_t i = 0; i < parts_.size(); ++i) values[i] = read(parts_[i], event);
  return values;
}

}  // namespace kreel::analyzer
