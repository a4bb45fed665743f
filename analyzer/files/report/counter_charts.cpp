#include "analyzer/files/report/counter_charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzer/files/report/html_parts.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostGroups = 16;
constexpr size_t kMostCharts = 24;
constexpr size_t kMostSlabCharts = 8;
// The width and height of a chart in SVG units. The browser stretches it to fit.
constexpr double kSide = 1000;

struct Point {
  Time time{};
  double value = 0;
};

double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// A cumulative counter gives its rate, which holds for the whole step between two samples.
std::vector<Point> curve_of(const CounterSeries& series) {
  std::vector<Point> curve;
  const CounterPoint* before = nullptr;
  for (const CounterPoint& point : series.points) {
    if (!series.counter.is_cumulative) {
      curve.push_back({point.time, static_cast<double>(point.value)});
    } else if (before != nullptr && point.time > before->time && point.value >= before->value) {
      const double rate =
          static_cast<double>(point.value - before->value) / seconds(point.time - before->time);
      curve.insert(curve.end(), {{before->time, rate}, {point.time, rate}});
    }
    before = &point;
  }
  return curve;
}

std::string amount(const CounterInfo& counter, double value) {
  constexpr double kMost = 9e18, kNanosecondsInPercent = 1e7;
  const auto whole = static_cast<uint64_t>(std::llround(std::min(value, kMost)));
  if (counter.unit == CounterUnit::nanoseconds) {
    return counter.is_cumulative ? fmt::format("{:.1f}%", value / kNanosecondsInPercent)
                                 : format_duration(Duration{static_cast<int64_t>(whole)});
  }
  const std::string text = counter.unit == CounterUnit::bytes    ? format_size(whole)
                           : counter.is_cumulative && value < 10 ? fmt::format("{:.2g}", value)
                                                                 : format_count(whole);
  return counter.is_cumulative ? text + "/s" : text;
}

// A rate's axis starts at 0. Other counters' axes start at their minimum, or slow growth would look flat.
std::string draw_chart(const CounterSeries& series, const std::vector<Point>& curve, TimeRange range) {
  const CounterInfo& counter = series.counter;
  const double low = counter.is_cumulative ? 0 : static_cast<double>(series.min);
  const double high = counter.is_cumulative ? std::ranges::max(curve, {}, &Point::value).value
                                            : static_cast<double>(series.max);
  const double height = high > low ? high - low : 1;
  const auto x_of = [&](const Point& point) {
    return kSide * seconds(point.time - range.begin) /
           seconds(std::max(range.end - range.begin, Duration{1}));
  };
  std::string points;
  for (const Point& point : curve)
    points += fmt::format("{:.0f},{:.0f} ", x_of(point), kSide * (1 - (point.value - low) / height));

  const std::string summary = counter.is_cumulative
                                  ? "mean " + amount(counter, series.mean_rate().value_or(0))
                                  : (series.change() < 0 ? "-" : "+") +
                                        amount(counter, std::abs(static_cast<double>(series.change())));
  return fmt::format(
      R"(<figure class="chart"><figcaption>{0}{1}</figcaption><svg viewBox="0 0 {2} {2}" preserveAspectRatio="none">)"
      R"(<polygon points="{3:.0f},{2} {4}{5:.0f},{2}"/><polyline points="{4}"/></svg>{6}</figure>)"
      "\n",
      html_text(
          "b",
          std::string_view(counter.name).substr(std::min(counter.group.size() + 1, counter.name.size()))),
      html_text("span", summary), kSide, x_of(curve.front()), points, x_of(curve.back()),
      html_text("span", "scale " + amount(counter, low) + " to " + amount(counter, high)));
}

std::string draw_group(std::string_view group, std::vector<const CounterSeries*> members, TimeRange range) {
  const bool is_slab = group == "slab";
  if (is_slab) std::ranges::stable_sort(members, std::greater{}, &CounterSeries::change);
  std::string charts;
  size_t drawn = 0;
  for (const CounterSeries* series : members) {
    const std::vector<Point> curve = curve_of(*series);
    if (series->min == series->max || curve.size() < 2) continue;
    charts += draw_chart(*series, curve, range);
    if (++drawn == (is_slab ? kMostSlabCharts : kMostCharts)) break;
  }
  if (drawn == 0) return "";
  return fmt::format("<div class=\"card\">{}<div class=\"charts\">\n{}</div></div>\n",
                     html_text("h3", is_slab ? "slab caches that grew most" : group), charts);
}

}  // namespace

std::string draw_counter_charts(std::span<const CounterSeries* const> series, TimeRange range, Time origin) {
  std::map<std::string_view, std::vector<const CounterSeries*>> groups;
  for (const CounterSeries* one : series) {
    if (groups.size() < kMostGroups || groups.contains(one->counter.group))
      groups[one->counter.group].push_back(one);
  }
  std::string cards;
  for (auto& [group, members] : groups) cards += draw_group(group, std::move(members), range);
  if (cards.empty()) return html_text("p", "No counter changed between two samples.", "faint");
  const std::string note = fmt::format(
      "Each chart runs from {:.3f} s to {:.3f} s. 100% is one CPU or one disk. 'kreel counters' has every "
      "counter and every sample.",
      seconds(range.begin - origin), seconds(range.end - origin));
  return html_text("p", note, "faint") + cards;
}

}  // namespace kreel::analyzer
