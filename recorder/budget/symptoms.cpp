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

std::optional<std::string> find_packet_loss(const CounterChange& change) {
  constexpr int64_t kFewest = 5, kOneIn = 100;
  if (change.group != "sockets" && change.group != "network") return std::nullopt;
  int64_t drops = 0;
  for (const auto& [name, value] : change.after.by_name())
    drops += name.ends_with("drops_total") ? change.of(name) : 0;
  if (drops >= kFewest) return fmt::format("{} packets were dropped", drops);
  const int64_t resent = change.of("retransmits_total");
  if (resent < std::max(kFewest, change.of("segments_total") / kOneIn)) return std::nullopt;
  return fmt::format("{} TCP segments were sent again", resent);
}

}  // namespace kreel::recorder
