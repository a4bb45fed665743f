#include "recorder/budget/governor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "format/base/ids.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr double kWindowSeconds = Spending::kWindow.count();
// A server that is limited by one thread gains nothing from the idle CPUs beside it. So no CPU pays more than
// this many times the percentage.
constexpr double kOneCpuFactor = 2;

// Fractions of the ten seconds' budget at which each kind of event is turned off. The more expendable go
// first, and the rest is a margin for the time that it takes to react.
constexpr double kFullLimit = 0.8, kNamedLimit = 0.85, kSideBandLimit = 0.85, kLongWaitsLimit = 0.92,
                 kBurstLimit = 0.95;
// How many seconds' budget one second may take. Short peaks are common on a quiet machine, and are kept
// whole.
constexpr double kPeakFactor = 2.5, kLongWaitsPeakFactor = 0.9;
// Turning off events that cost less than this fraction would gain nothing.
constexpr double kNegligible = 0.05;
// The fraction that the floor is assumed to take during the part of the first ten seconds that lies ahead. On
// a busy machine, the symbols of its programs are still to be read.
constexpr double kAssumedFloor = 0.5, kAssumedBusyFloor = 0.75;
// The background readers are slowed while the floor takes more than this fraction, but never stopped.
constexpr double kWantedFloor = 0.66, kSlowestPace = 0.25;
// Threads are sampled less often while the floor takes more than this fraction. At the longest stride, a wait
// of 300 ms still spans two samples.
constexpr double kHighestFloor = 0.82;
constexpr int kLongestStride = 3;
// A server that switches this often on each CPU loses a multiple of the time that the floor takes, as it must
// refill its caches, and its threads end up on other CPUs than those that wake them.
constexpr double kSwitchesOfBusyServer = 2000, kHarmToBusyServer = 2;
// A peak is followed by seconds at the floor, and the load that caused it makes those dearer by this
// fraction.
constexpr double kFloorUnderLoad = 0.15;

constexpr Duration kShortestHold = 5s, kLongestHold = 5min;
// A level that is left within this time was tried too early.
constexpr Duration kProbation = 30s;

// A burst of switches waits for a stall to end, and costs little until then.
constexpr Duration kLongestSchedulerBurst = 10s;
constexpr Duration kLongestBurst = 2s, kShortestBurstPause = 30s, kLongestBurstPause = 10min;
constexpr double kBurstShare = 0.12, kStalledBurstLimit = 1;

double optional_part(const std::array<double, kEventUses>& costs) {
  return costs[raw(EventUse::detail)] + costs[raw(EventUse::long_waits)] + costs[raw(EventUse::disk_burst)] +
         costs[raw(EventUse::network_burst)] + costs[raw(EventUse::memory_burst)];
}

}  // namespace

std::string_view to_string(Level level) {
  constexpr std::array<std::string_view, kLevels> kNames{"floor", "long-waits", "full"};
  return kNames[raw(level)];
}

EventUse events_of(BurstKind kind) {
  constexpr std::array<EventUse, kBurstKinds> kUses{EventUse::detail, EventUse::disk_burst,
                                                    EventUse::network_burst};
  return kUses[raw(kind)];
}

Governor::Governor(Options options, Time start)
    : options_(options),
      all_cpus_(options.percent / 100 * static_cast<double>(options.cpus)),
      one_cpu_(options.percent / 100 * kOneCpuFactor),
      start_(start),
      updated_(start),
      spare_bytes_(options.spare_bytes) {
  patience_.fill({kShortestHold});
  // A level that would last only a moment would take the room that the start of a recording needs for
  // symbols.
  constexpr double kHopeless = 8;
  if (!options.has_levels || options.switches_at_start * options.full_switch < kHopeless * all_cpus_) return;
  leave_level(start);
  if (options.switches_at_start * options.timed_switch > (1 - kWantedFloor) * all_cpus_) leave_level(start);
}

void Governor::update(const Reading& reading) {
  const Time now = reading.time;
  const double seconds = to_seconds(now - std::exchange(updated_, now));
  spending_.add(now, reading.spent);
  last_second_ = spending_.between(now - 1s, now);
  window_ = spending_.between(now - Spending::kWindow, now);
  const double floor_ahead = detail_.level == Level::full ? kAssumedFloor : kAssumedBusyFloor;
  window_.recorder += floor_ahead * all_cpus_ * to_seconds(elapsed(now, start_ + Spending::kWindow));
  spare_bytes_ =
      std::clamp(spare_bytes_ + seconds * options_.bytes_per_second - static_cast<double>(reading.bytes), 0.0,
                 options_.spare_bytes);
  if (now - floor_measured_ >= 1s) {
    measure_floor(reading);
    floor_measured_ = now;
  }
  // At the floor nothing counts the switches of each CPU, so what was last seen slowly loses its weight.
  const size_t counted = raw(detail_.has_switches() ? EventUse::detail : EventUse::long_waits);
  skew_ = last_second_.by_use[counted] > 0 ? last_second_.on_one_cpu[counted] / last_second_.by_use[counted]
                                           : skew_ * std::exp2(-seconds / to_seconds(2 * kLongestHold));
  if (detail_.burst) follow_burst(reading);
  if (detail_.follows_memory) limit_following(reading);
  step_down(reading, seconds);
  if (detail_.level != Level::full && window_exceeds(kFullLimit)) pace_ = kSlowestPace;
  if (options_.thins_side_band) thin_side_band(now);
  step_up(reading);
}

// This is the last resort, as new tasks then have no names until the recorder finds them in /proc. Only the
// records themselves show whether the storm goes on, so they return for a moment in each window.
void Governor::thin_side_band(Time now) {
  constexpr Duration kShortestOff = 1100ms, kLongestOff = Spending::kWindow;
  if (detail_.has_side_band) {
    const bool is_storm = last_second_.by_use[raw(EventUse::side_band)] >=
                          std::max(2 * kNegligible * all_cpus_, optional_part(last_second_.by_use));
    detail_.has_side_band = !is_storm || detail_.level == Level::full || !window_exceeds(kSideBandLimit);
    side_band_off_at_ = now;
  } else {
    const Duration off = now - side_band_off_at_;
    detail_.has_side_band =
        off >= (window_exceeds(kSideBandLimit - kNegligible) ? kLongestOff : kShortestOff);
  }
}

void Governor::measure_floor(const Reading& reading) {
  const Time now = reading.time;
  std::vector<double> totals, floors;  // of each second, the oldest first
  for (Time begin = std::max(start_, now - Spending::kWindow); begin + 1s <= now; begin += 1s) {
    const Spent spent = spending_.between(begin, begin + 1s);
    totals.push_back(spent.total());
    floors.push_back(spent.total() - optional_part(spent.by_use) - spent.by_use[raw(EventUse::named)]);
  }
  if (floors.empty()) return;
  const bool is_busy_server =
      reading.switches_per_second >= kSwitchesOfBusyServer * static_cast<double>(options_.cpus);
  choose_savings(now, floors, is_busy_server);
  // The median ignores one-time work, such as reading a large program's symbols.
  std::ranges::sort(floors);
  floor_ = floors[floors.size() / 2];
  const double coming =
      std::max(floor_, std::min(floor_ + kFloorUnderLoad * all_cpus_, kWantedFloor * all_cpus_));
  double rise = coming_rise_ = 0;
  for (const double total : totals) coming_rise_ = std::max(coming_rise_, rise += coming - total);
}

void Governor::choose_savings(Time now, std::span<const double> floors, bool is_busy_server) {
  const double budget = all_cpus_ / (is_busy_server ? kHarmToBusyServer : 1);
  const auto last = [&](size_t seconds) { return floors.last(std::min(floors.size(), seconds)); };
  const double lately = std::reduce(last(3).begin(), last(3).end()) / static_cast<double>(last(3).size());
  pace_ = std::clamp(pace_ * std::clamp(kWantedFloor * budget / lately, 0.7, 1.1), kSlowestPace, 1.0);
  // Two seconds must agree, as a single one may have had one-time work. Only a busy server does not wait for
  // the second one at the start of a recording.
  const auto [least, most] = std::ranges::minmax(last(2));
  const int before = stride_;
  if (least > kHighestFloor * budget &&
      (is_busy_server || (floors.size() >= 2 && detail_.level != Level::full))) {
    stride_ = std::min(stride_ + 1, kLongestStride);
    pace_ = kSlowestPace;
  } else if (most < kWantedFloor * budget && now - stride_changed_ >= kShortestHold) {
    stride_ = std::max(stride_ - 1, 1);
  }
  if (stride_ != before) stride_changed_ = now;
}

bool Governor::window_exceeds(double fraction) const {
  const double named = options_.thins_named ? window_.on_one_cpu[raw(EventUse::named)] : 0;
  const double rise = options_.has_levels ? coming_rise_ : 0;
  return window_.total() >= fraction * kWindowSeconds * all_cpus_ ||
         window_.total() + rise >= kBurstLimit * kWindowSeconds * all_cpus_ ||
         optional_part(window_.on_one_cpu) + named >= fraction * kWindowSeconds * one_cpu_;
}

int Governor::stride() const {
  return detail_.level == Level::floor && window_exceeds(kLongWaitsLimit) ? kLongestStride : stride_;
}

bool Governor::is_too_costly(EventUse use, double most_in_second, double most_in_window) const {
  const double lately = last_second_.by_use[raw(use)], on_one_cpu = last_second_.on_one_cpu[raw(use)];
  if (lately >= most_in_second * all_cpus_ || on_one_cpu >= most_in_second * one_cpu_) return true;
  return window_exceeds(most_in_window) &&
         (lately >= kNegligible * all_cpus_ || on_one_cpu >= kNegligible * one_cpu_);
}

// A peak is followed by seconds at the floor, which must still fit. So a peak gets half of what the floor
// leaves.
double Governor::peak_factor() const {
  const double floor = (floor_ > 0 ? floor_ / all_cpus_ : kAssumedFloor) + kFloorUnderLoad;
  return std::clamp((1 - floor) * kWindowSeconds / 2, 1.0, kPeakFactor);
}

void Governor::step_down(const Reading& reading, double seconds) {
  if (options_.has_levels && detail_.level == Level::full &&
      (reading.is_overrun || is_ring_filling() ||
       is_too_costly(EventUse::detail, peak_factor(), kFullLimit))) {
    leave_level(reading.time);
    // The BPF programs have been running all along, so it is known whether they would be too costly as well.
    const size_t programs = raw(EventUse::long_waits);
    const double rate =
        std::max(reading.spent.by_use[programs] / all_cpus_, reading.spent.on_one_cpu[programs] / one_cpu_);
    if (detail_.level == Level::long_waits && rate > kLongWaitsPeakFactor * seconds)
      leave_level(reading.time);
  }
  if (detail_.level == Level::long_waits &&
      is_too_costly(EventUse::long_waits, kLongWaitsPeakFactor, kLongWaitsLimit))
    leave_level(reading.time);
  if (options_.thins_named && detail_.has_named &&
      (reading.is_overrun || is_too_costly(EventUse::named, kPeakFactor, kNamedLimit))) {
    detail_.has_named = false;
    thinned_at_ = reading.time;
  }
}

void Governor::leave_level(Time now) {
  Patience& left = patience_[raw(detail_.level)];
  const bool was_too_early = left.entered && now - *left.entered < kProbation;
  left = {was_too_early ? std::min(2 * left.hold, kLongestHold) : kShortestHold};
  detail_.level = detail_.level == Level::full && options_.has_long_waits ? Level::long_waits : Level::floor;
}

void Governor::drop_long_waits() {
  options_.has_long_waits = false;
  if (detail_.level == Level::long_waits) detail_.level = Level::floor;
}

bool Governor::would_fit(Level level, double switches_per_second) const {
  constexpr double kMargin = 0.1;
  const bool is_full = level == Level::full;
  const double room = (is_full ? kFullLimit : kLongWaitsLimit) - kMargin;
  const double cost = switches_per_second * (is_full ? options_.full_switch : options_.timed_switch);
  const bool has_bytes = !is_full || spare_bytes_ >= options_.spare_bytes / 16;
  const bool is_negligible = !is_full && cost < kNegligible / 2 * all_cpus_;
  return has_bytes && (floor_ + cost <= room * all_cpus_ || is_negligible) && cost * skew_ <= room * one_cpu_;
}

void Governor::step_up(const Reading& reading) {
  const Time now = reading.time;
  // The named events return once there is room for a whole peak, so that their windows are few and long.
  if (!detail_.has_named && !reading.is_overrun && now - thinned_at_ > 1100ms &&
      !window_exceeds(kNamedLimit - kPeakFactor / kWindowSeconds)) {
    detail_.has_named = true;
  }
  for (const Level level : {Level::full, Level::long_waits}) {
    if (level <= detail_.level || (level == Level::long_waits && !options_.has_long_waits)) continue;
    Patience& patience = patience_[raw(level)];
    if (reading.is_overrun || !detail_.has_named || (level == Level::full && !detail_.has_side_band) ||
        !would_fit(level, reading.switches_per_second)) {
      patience.fits_since.reset();
      continue;
    }
    if (!patience.fits_since) patience.fits_since = now;
    if (now - *patience.fits_since < patience.hold || detail_.burst ||
        (level == Level::full && window_exceeds(kFullLimit - kNegligible)))
      continue;
    detail_.level = level;
    patience.entered = now;
  }
}

bool Governor::start_burst(BurstKind kind, Time now, bool is_load_stalled) {
  BurstLimit& limit = burst_limits_[raw(kind)];
  const bool is_needless = kind == BurstKind::scheduler && detail_.has_switches();
  if (detail_.burst || is_needless || is_ring_filling() || now < limit.next ||
      window_exceeds(is_load_stalled ? kStalledBurstLimit : kBurstLimit - kBurstShare))
    return false;
  // While the symptom lasts, each burst shows the same, so they become rarer.
  const bool persists = now - limit.next < limit.pause;
  limit.pause = persists ? std::min(2 * limit.pause, kLongestBurstPause) : kShortestBurstPause;
  limit.next = now + limit.pause;
  detail_.burst = kind;
  burst_end_ = now + (kind == BurstKind::scheduler ? kLongestSchedulerBurst : kLongestBurst);
  burst_cost_ = 0;
  return true;
}

bool Governor::is_burst_tight() const {
  return detail_.burst == BurstKind::scheduler && window_exceeds(kBurstLimit - kBurstShare);
}

// The higher levels make room for it, as a leak that is never followed stays unnamed.
bool Governor::follow_memory(Time now, Duration length) {
  constexpr Duration kRest = 5s;
  if (detail_.follows_memory || is_ring_filling() || now < memory_end_ + kRest) return false;
  if (window_exceeds(detail_.level == Level::floor ? kFullLimit : kLongWaitsLimit - kNegligible))
    return false;
  memory_end_ = now + length;
  return detail_.follows_memory = true;
}

void Governor::limit_following(const Reading& reading) {
  const size_t use = raw(EventUse::memory_burst);
  const double cost = std::max(window_.by_use[use] / all_cpus_, window_.on_one_cpu[use] / one_cpu_);
  const double share = window_exceeds(kLongWaitsLimit) ? kNegligible : 2 * kBurstShare;
  if (reading.time < memory_end_ && cost < share * kWindowSeconds && !reading.is_overrun &&
      !is_ring_filling())
    return;
  detail_.follows_memory = false;
  memory_end_ = reading.time;
}

void Governor::follow_burst(const Reading& reading) {
  const size_t use = raw(events_of(detail_.burst.value_or(BurstKind::scheduler)));
  burst_cost_ += std::max(reading.spent.by_use[use] / all_cpus_, reading.spent.on_one_cpu[use] / one_cpu_);
  // A burst that waits for a stall to end costs next to nothing, so ending it would not help the budget.
  const double share = window_exceeds(kBurstLimit) ? kNegligible / 2 : kBurstShare;
  if (reading.time >= burst_end_ || burst_cost_ >= share * kWindowSeconds || reading.is_overrun)
    detail_.burst.reset();
}

}  // namespace kreel::recorder
