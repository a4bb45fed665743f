#include "analyzer/timeline/viewport.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kreel::analyzer::timeline {
namespace {

constexpr Duration kShortestView{100};
constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kDay = 86'400 * kSecond;
constexpr size_t kRememberedViews = 200;

Duration scaled(Duration duration, double factor) {
  constexpr double kLongest = static_cast<double>(to_ns(kEndOfTime)) / 2;
  return Duration{
      std::llround(std::clamp(static_cast<double>(duration.count()) * factor, -kLongest, kLongest))};
}

// The next larger tick spacing: 1, 2, 5, 10 and so on, but in clock steps between 10 s and an hour.
int64_t next_step(int64_t step) {
  for (const int64_t seconds : {30, 60, 120, 300, 600, 1800, 3600}) {
    if (step >= 10 * kSecond && step < seconds * kSecond) return seconds * kSecond;
  }
  if (step >= 3600 * kSecond) return step * 2;
  int64_t leading = step;
  while (leading >= 10) leading /= 10;
  return leading == 2 ? step / 2 * 5 : step * 2;
}

// Formats the part of `ns` below `unit` as decimals, with enough digits to tell multiples of `step` apart.
std::string decimals(int64_t ns, int64_t unit, int64_t step) {
  std::string text;
  for (int64_t digit = unit / 10; digit > 0 && step % (digit * 10) != 0; digit /= 10) {
    if (text.empty()) {
      text += '.';
    } else if (text.size() % 4 == 0) {
      text += ' ';
    }
    text += static_cast<char>('0' + ns / digit % 10);
  }
  return text;
}

std::string relative_label(int64_t ns, int64_t step, int64_t last) {
  const int64_t unit = last >= kSecond ? kSecond : kSecond / 1000;
  return fmt::format("{}{} {}", ns / unit, decimals(ns, unit, step), unit == kSecond ? "s" : "ms");
}

std::string clock_label(int64_t ns, int64_t step) {
  const int64_t seconds = ns % kDay / kSecond;
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     decimals(ns, kSecond, step));
}

}  // namespace

Time Viewport::time_at(double x) const { return range.begin + scaled(length(range), x / width); }

TimeRange confined(TimeRange range, TimeRange bounds) {
  const Duration wanted = std::min(std::max(length(range), kShortestView), length(bounds));
  const Time begin =
      std::clamp(range.begin + (length(range) - wanted) / 2, bounds.begin, bounds.end - wanted);
  return {begin, begin + wanted};
}

TimeRange zoomed(TimeRange range, Time pivot, double factor) {
  factor = std::max(factor,
                    static_cast<double>(kShortestView.count()) / static_cast<double>(length(range).count()));
  return {pivot - scaled(pivot - range.begin, factor), pivot + scaled(range.end - pivot, factor)};
}

TimeRange panned(TimeRange range, double fraction) {
  const Duration shift = scaled(length(range), fraction);
  return {range.begin + shift, range.end + shift};
}

TimeRange framed(TimeRange range) {
  const Duration margin = length(range) / 8;
  return {range.begin - margin, range.end + margin};
}

std::vector<Tick> ruler_ticks(const Viewport& view, double character_width, Time origin,
                              const WallClock* clock) {
  // A time plus `offset` is the number shown, which is never negative within the trace.
  int64_t offset = -to_ns(origin);
  if (clock != nullptr) {
    const int64_t time_of_day = clock->unix_ns % kDay + clock->utc_offset_seconds * kSecond % kDay;
    offset = ((time_of_day - to_ns(clock->time) % kDay) % kDay + kDay) % kDay;
  }
  const int64_t first = std::max<int64_t>(to_ns(view.range.begin) + offset, 0);
  const int64_t last = std::max(to_ns(view.range.end) + offset, first);
  const auto label = [&](int64_t ns, int64_t step) {
    return clock != nullptr ? clock_label(ns, step) : relative_label(ns, step, last);
  };
  const auto has_room = [&](int64_t step) {
    constexpr size_t kSpacing = 5;
    const auto characters = static_cast<double>(label(last, step).size() + kSpacing);
    return view.x_of(view.range.begin + Duration{step}) >= std::max(characters * character_width, 1.0);
  };
  int64_t step = 1;
  while (step < (last - first) / 2 && !has_room(step)) step = next_step(step);

  std::vector<Tick> ticks;
  for (int64_t n = first / step + (first % step != 0 ? 1 : 0); n <= last / step; ++n)
    ticks.push_back({time_from_ns(n * step - offset), label(n * step, step)});
  return ticks;
}

void ViewHistory::leave(TimeRange view) {
  future_.clear();
  if (!past_.empty() && past_.back() == view) return;
  if (past_.size() == kRememberedViews) past_.erase(past_.begin());
  past_.push_back(view);
}

TimeRange ViewHistory::move(std::vector<TimeRange>& from, std::vector<TimeRange>& to, TimeRange current) {
  if (from.empty()) return current;
  to.push_back(current);
  const TimeRange next = from.back();
  from.pop_back();
  return next;
}

}  // namespace kreel::analyzer::timeline
