#pragma once

#include <optional>
#include <string>

#include "format/base/time.h"
#include "format/model/properties.h"

namespace kreel::recorder {

// The current state and totals of a recording.
struct Status {
  std::string state;  // "recording", "paused", "waiting for the output" or "stopping"
  std::string output;
  Duration elapsed{};
  uint64_t events = 0;
  uint64_t events_per_second = 0;
  uint64_t lost = 0;
  std::string missing;  // a summary of the trace's gaps, as text
  uint64_t outputs_replaced = 0;
  uint64_t size = 0;
  uint64_t max_memory = 0;

  struct Overhead {
    double percent = 0;  // of all CPUs, in the last ten seconds
    std::optional<double> budget;
    std::string level;  // empty for a recording without levels
    uint64_t bursts = 0;
  };
  Overhead overhead;

  struct Flight {
    Duration history{};
    uint64_t snapshots = 0;
    uint64_t refused = 0;
  };
  std::optional<Flight> flight;

  // For `kreel ctl status`.
  Properties facts() const;
  std::string line() const;
};

// Measures events per second, over about the last second.
class RateMeter {
 public:
  uint64_t update(Time now, uint64_t count);

 private:
  std::optional<Time> since_;
  uint64_t count_ = 0;
  uint64_t rate_ = 0;
};

}  // namespace kreel::recorder
