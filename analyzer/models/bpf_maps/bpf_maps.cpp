#include "analyzer/models/bpf_maps/bpf_maps.h"

#include <algorithm>

#include "analyzer/models/bpf_maps/map_arithmetic.h"

namespace kreel::analyzer {

bool MapReadings::keep(Reading reading) {
  // The recorder reads the maps in rounds, and the readings kept here can come from two of them.
  constexpr size_t kMostBytes = 2 * bpf_limits::kRoundBytes;
  if (const auto old = readings_.extract(reading.note.name)) bytes_ -= old.mapped().note.data.size();
  if (readings_.size() == bpf_limits::kMaps || bytes_ + reading.note.data.size() > kMostBytes) return false;
  bytes_ += reading.note.data.size();
  std::string name = reading.note.name;
  readings_.emplace(std::move(name), std::move(reading));
  return true;
}

std::optional<BpfMap> MapReadings::decode(std::string_view name) const {
  const auto found = readings_.find(name);
  if (found == readings_.end()) return std::nullopt;
  BpfMap map = found->second.note.decode(found->second.time);
  std::ranges::stable_sort(map.entries, [](const BpfEntry& a, const BpfEntry& b) {
    const auto order = compare_keys(a, b);
    return order != 0 ? order < 0 : a.cpu < b.cpu;
  });
  return map;
}

bool on_map_reading(Replay& replay, const std::function<void(MapReadings::Reading)>& handler) {
  const auto type = std::ranges::find_if(replay.info().types, is_map_note);
  if (type == replay.info().types.end()) return false;
  replay.on(
      *type, [handler](const Event& event) { handler({event.time, MapNote::from(event.record)}); },
      Edges::include);
  return true;
}

BpfMaps::BpfMaps(Replay& replay)
    : were_recorded_(on_map_reading(
          replay, [this](MapReadings::Reading reading) { latest_.keep(std::move(reading)); })) {}

std::vector<std::string> BpfMaps::names() const {
  std::vector<std::string> names;
  for (const auto& [name, reading] : latest_.by_name()) names.push_back(name);
  return names;
}

std::optional<BpfMap> BpfMaps::find(std::string_view name) const {
  std::optional<BpfMap> map = latest_.decode(name);
  if (map) sum_cpus(*map);
  return map;
}

}  // namespace kreel::analyzer
