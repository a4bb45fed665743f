#include "recorder/budget/symptoms.h"

#include <fmt/core.h>

#include "format/base/units.h"

namespace kreel::recorder {

std::optional<std::string> find_slow_disk(const CounterChange& change) {
  using namespace std::chrono_literals;
  // A healthy rotating disk takes about 10 ms, and a few times that with a queue.
  constexpr Duration kSlowRequest = 50ms, kLeastWait = 200ms;
  constexpr std::string_view kInFlight = ".in_flight";
  if (change.group != "disk") return std::nullopt;
  for (const auto& [name, in_flight] : change.after.by_name()) {
    if (!name.ends_with(kInFlight)) continue;
    const std::string disk = name.substr(0, name.size() - kInFlight.size());
    const int64_t requests = change.of(disk + ".reads_total") + change.of(disk + ".writes_total");
    const Duration waited{change.of(disk + ".wait_ns")};
    if (requests > 0 && waited >= kLeastWait && waited / requests >= kSlowRequest)
      return fmt::format("{} took {} per request", disk, format_duration(waited / requests));
    const bool was_in_flight = in_flight - change.of(name) > 0 && change.before.by_name().contains(name);
    if (requests == 0 && in_flight > 0 && was_in_flight && change.span >= kLeastWait)
      return fmt::format("{} completed no request in {}", disk, format_duration(change.span));
  }
  return std::nullopt;
}

}  // namespace kreel::recorder
