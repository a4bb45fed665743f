#include "analyzer/replay/symbols/later_perf_maps.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "analyzer/replay/symbols/missing_files.h"
#include "format/base/printable.h"
#include "format/base/regular_file.h"
#include "format/recording/selectors/glob.h"
#include "format/system/process/perf_map.h"

namespace kreel::analyzer {

LaterPerfMaps::LaterPerfMaps(const SymbolOptions& options) : places_(options.folders) {
  if (!options.sysroot.empty()) places_.push_back(options.sysroot + "/tmp");
}

const LaterPerfMaps::Functions& LaterPerfMaps::map_of(const Module& module) {
  const auto [entry, is_new] = maps_.try_emplace(module.name);
  const std::string_view name = base_name(module.name);
  if (!is_new || !glob_matches("perf-*.map", name)) return entry->second;
  for (const std::string& place : places_) {
    if (entry->second.empty())
      read(base_name(place) == name ? place : fmt::format("{}/{}", place, name), entry->second);
  }
  return entry->second;
}

// A runtime appends to the file when it reuses addresses, so a later line replaces those that it overlaps.
void LaterPerfMaps::read(const std::string& path, Functions& functions) {
  constexpr uint64_t kMostBytes = 64 << 20;
  const UniqueFd file = open_regular_file(path);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return;
  const auto size = static_cast<uint64_t>(status.st_size);
  if (size > kMostBytes - bytes_read_) {
    remarks_.insert(printable(path) + " was not read, because the perf maps would exceed 64 MiB");
    return;
  }
  bytes_read_ += size;
  read_perf_map(file.get(), 0, size, [&](const PerfMapLine& line, uint64_t /*position*/) {
    auto first = functions.lower_bound(line.start);
    if (first != functions.begin() && std::prev(first)->second.contains(line.start)) --first;
    functions.erase(first, functions.lower_bound(line.start + line.size));
    functions[line.start] = {line.start, line.size, std::string(line.name)};
  });
  remarks_.insert(functions.empty()
                      ? printable(path) + " has no whole line of the form 'START SIZE name' in ASCII or UTF-8"
                      : "some names come from " + printable(path) +
                            ", and are wrong for code that the runtime has moved since the recording");
}

std::optional<Symbol> LaterPerfMaps::find(const Module& module, uint64_t address) {
  const Functions& functions = map_of(module);
  const auto after = functions.upper_bound(address);
  return after != functions.begin() && std::prev(after)->second.contains(address)
             ? std::optional(std::prev(after)->second)
             : std::nullopt;
}

}  // namespace kreel::analyzer
