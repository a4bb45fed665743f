#pragma once

#include "format/base/options.h"
#include "format/base/time.h"
#include "format/recording/selectors/selector.h"

namespace kreel::recorder {

struct FlightOptions {
  bool is_on = false;
  std::vector<EventSelector> triggers;
  Duration after{};
  Duration interval = std::chrono::seconds(10);
  uint64_t max_snapshots = 10;

  void declare(Options& options);
  // Call after parsing.
  void check() const;

 private:
  std::string needs_flight_;  // the name of a given option that needs --flight
};

}  // namespace kreel::recorder
