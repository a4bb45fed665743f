#include "analyzer/models/pairing/stage_type.h"

#include <algorithm>

#include "analyzer/replay/partial_recording.h"

namespace kreel::analyzer {

const EventType* find_stage_type(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers) {
  if (const EventType* whole = find_unfiltered(info, name, integers)) return whole;
  for (const EventType* type : info.types_named(name)) {
    const auto is_there = [&](std::string_view field) { return type->find_integer(field) != nullptr; };
    if (std::ranges::all_of(integers, is_there)) return type;
  }
  return nullptr;
}

std::vector<StagePair> find_stage_pairs(const TraceInfo& info, std::string_view entry_pattern,
                                        std::string_view exit_pattern) {
  const std::string_view prefix = entry_pattern.substr(0, entry_pattern.find('*'));
  const std::string_view suffix = entry_pattern.substr(prefix.size() + 1);
  std::vector<StagePair> pairs;
  for (const EventType& type : info.types) {
    const std::string& name = type.name;
    const bool fits =
        name.size() > prefix.size() + suffix.size() && name.starts_with(prefix) && name.ends_with(suffix);
    if (!fits || find_stage_type(info, name) != &type) continue;
    const std::string part = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    const std::string exit_name = std::string(exit_pattern).replace(exit_pattern.find('*'), 1, part);
    if (const EventType* exit = find_stage_type(info, exit_name)) pairs.push_back({&type, exit, part});
  }
  return pairs;
}

}  // namespace kreel::analyzer
