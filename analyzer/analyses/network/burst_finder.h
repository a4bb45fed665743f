// Finds the periods in which a stream of packets carried at least a threshold of bytes within one window. The
// window slides with each packet, so a burst cannot be missed by straddling two windows.
#pragma once

#include <optional>
#include <vector>

#include "format/base/time.h"

namespace kreel::analyzer {

struct BurstRule {
  Duration window{};
  uint64_t bytes = 0;
};

// The packets in a run of overlapping windows that each reached the threshold.
struct Burst {
  Time first{};
  Time last{};
  uint64_t packets = 0;
  uint64_t bytes = 0;
  uint64_t peak_bytes = 0;  // in one window
};

class BurstFinder {
 public:
  explicit BurstFinder(BurstRule rule) : rule_(rule) {}

  // Call take_ended(time) first.
  void add(Time time, uint64_t bytes);
  // Removes and returns the open burst, if no packet at `now` or later could extend it.
  std::optional<Burst> take_ended(Time now);
  const std::optional<Burst>& open() const { return open_; }
  // The bytes in the window that ends with the latest packet.
  uint64_t window_bytes() const { return total_.bytes - before_window_.bytes; }

 private:
  // The sums of all packets up to a time.
  struct Mark {
    Time time{};
    uint64_t packets = 0;
    uint64_t bytes = 0;
  };

  BurstRule rule_;
  std::vector<Mark> marks_;  // those from `oldest_` on are in the window
  size_t oldest_ = 0;
  Mark total_;
  Mark before_window_;
  Mark before_burst_;
  std::optional<Burst> open_;
};

}  // namespace kreel::analyzer
