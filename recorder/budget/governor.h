// Decides how much to record, so that a recording stays within --max-overhead over any ten seconds.
//
// It steps down as soon as one second has cost far more than its share, or the last ten seconds come near the
// budget. It steps up only after the higher level would have fitted for a while, and waits longer each time
// that this turns out wrong. It also slows the background readers, so that the floor leaves room for peaks
// and bursts. It makes no system calls, so tests can drive it with any load.
#pragma once

#include <optional>
#include <span>

#include "recorder/budget/spending.h"

namespace kreel::recorder {

enum class Level : uint8_t { floor, long_waits, full };
inline constexpr size_t kLevels = 3;
std::string_view to_string(Level level);

enum class BurstKind : uint8_t { scheduler, disk, network };
inline constexpr size_t kBurstKinds = 3;
// The events that a burst turns on.
EventUse events_of(BurstKind kind);

// What should be recorded now.
struct Detail {
  Level level = Level::full;
  bool has_named = true;      // the events that the user named
  bool has_side_band = true;  // the records of new tasks and mappings
  std::optional<BurstKind> burst;
  bool follows_memory = false;  // a burst of its own, as it can last for minutes beside the others

  // A burst can turn the scheduler's events on at a lower level.
  bool has_switches() const { return level == Level::full || burst == BurstKind::scheduler; }
  bool operator==(const Detail&) const = default;
};

class Governor {
 public:
  struct Options {
    double percent = 0;  // of all CPUs
    size_t cpus = 1;
    bool has_levels = false;
    bool has_long_waits = false;
    bool thins_named = false;
    bool thins_side_band = false;
    // Seconds for a context switch and its wakeup, at the levels `long_waits` and `full`.
    double timed_switch = 0;
    double full_switch = 0;
    double switches_at_start = 0;  // in a second
    // For a ring file: the average rate at which it may fill, and how much more one busy period may write.
    double bytes_per_second = 0;
    double spare_bytes = 0;
  };
  struct Reading {
    Time time;
    Spent spent;         // since the previous reading
    uint64_t bytes = 0;  // written since then
    double switches_per_second = 0;
    // The recorder cannot read the events as fast as they come, so `spent` is too low.
    bool is_overrun = false;
  };

  Governor(Options options, Time start);

  void update(const Reading& reading);
  const Detail& detail() const { return detail_; }
  // The fraction of their allowances that the background readers may take.
  double pace() const { return pace_; }
  // Threads are sampled this many times less often than usual. A stall that falls between two samples is gone
  // for good, so this is the last saving that the floor makes.
  int stride() const;
  // Starts a burst, unless one of this kind ran lately or the budget has no room.
  // While the load is stalled, a burst costs next to nothing, so it needs no room of its own.
  bool start_burst(BurstKind kind, Time now, bool is_load_stalled = false);
  // Whether a burst runs that has no room of its own, and so must end at once when the load comes back.
  bool is_burst_tight() const;
  // The same for following memory that grows. It ends early if it costs too much.
  bool follow_memory(Time now, Duration length);
  // For when the BPF programs cannot be attached after all.
  void drop_long_waits();

 private:
  // How long a level must have fitted before it is tried.
  struct Patience {
    Duration hold;
    std::optional<Time> fits_since;
    std::optional<Time> entered;
  };
  struct BurstLimit {
    Time next{};
    Duration pause{};
  };

  bool is_too_costly(EventUse use, double most_in_second, double most_in_window) const;
  bool window_exceeds(double fraction) const;
  bool is_ring_filling() const { return options_.spare_bytes > 0 && spare_bytes_ <= 0; }
  double peak_factor() const;
  void step_down(const Reading& reading, double seconds);
  void leave_level(Time now);
  void thin_side_band(Time now);
  void step_up(const Reading& reading);
  bool would_fit(Level level, double switches_per_second) const;
  void measure_floor(const Reading& reading);
  void choose_savings(Time now, std::span<const double> floors, bool is_busy_server);
  void follow_burst(const Reading& reading);
  void limit_following(const Reading& reading);

  Options options_;
  const double all_cpus_;  // the budget, in CPUs
  const double one_cpu_;   // the most that the kernel may spend on any one CPU
  const Time start_;
  Spending spending_;
  Spent last_second_, window_;
  Time updated_;
  double spare_bytes_;
  double floor_ = 0;  // in CPUs
  double pace_ = 1;
  int stride_ = 1;  // what the floor needs in the long run
  Time stride_changed_{};
  // How much the last ten seconds' cost would still grow at the floor, as cheaper seconds drop out of them.
  double coming_rise_ = 0;
  Time floor_measured_{};
  double skew_ = 1;  // the busiest CPU's share of the context switches

  Detail detail_;
  std::array<Patience, kLevels> patience_;
  Time thinned_at_{}, side_band_off_at_{};
  std::array<BurstLimit, kBurstKinds> burst_limits_{};
  Time burst_end_{};
  double burst_cost_ = 0;
  Time memory_end_{};
};

}  // namespace kreel::recorder
