#include "recorder/flight/flight_options.h"

#include "format/base/units.h"

namespace kreel::recorder {

void FlightOptions::declare(Options& options) {
  options.flag("--flight", "Keep the newest events in memory, and write only snapshots of them", is_on);
  options.value("--snapshot-on", "SELECTOR", "Take a snapshot when this event happens; implies --flight",
                [this](std::string_view text) {
                  is_on = true;
                  for (EventSelector& selector : parse_selector(text))
                    triggers.push_back(std::move(selector));
                });
  const auto dependent = [&](const std::string& name, std::string value_name, std::string help,
                             Options::Setter set) {
    options.value(name, std::move(value_name), std::move(help), [this, name, set](std::string_view text) {
      needs_flight_ = name;
      set(text);
    });
  };
  dependent("--after", "DURATION", "Extend a snapshot this long past its trigger (default: 0)",
            store(after, parse_duration));
  dependent("--snapshot-interval", "DURATION", "The minimum time between snapshots (default: 10s)",
            store(interval, parse_duration));
  dependent("--max-snapshots", "N", "Take no more snapshots than this (default: 10)",
            store(max_snapshots, parse_count));
}

void FlightOptions::check() const {
  if (!is_on && !needs_flight_.empty()) throw UsageError(needs_flight_ + " needs --flight");
  if (max_snapshots == 0) throw UsageError("--max-snapshots must be 1 or more");
}

}  // namespace kreel::recorder
