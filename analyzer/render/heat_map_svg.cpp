#include "analyzer/render/heat_map_svg.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "analyzer/render/markup.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr double kWidth = 1000, kHeight = 480;
constexpr double kLeft = 72, kTop = 44, kPlotWidth = 900, kPlotHeight = 380, kBottom = kTop + kPlotHeight;

// From light to dark, so that the map is readable in greyscale. The lightest shade still stands out from
// white, because a single slow case is what people look for.
constexpr std::array<std::string_view, 7> kShades{"#f6b94d", "#f2913d", "#e4653b", "#c83e4d",
                                                  "#9c2a63", "#671f68", "#2f1650"};

// The shortest exact form, such as "2.5 ms".
std::string round_duration(double ns) {
  constexpr std::array<std::string_view, 4> kUnits{"ns", "us", "ms", "s"};
  size_t unit = 0;
  for (; ns >= 1000 && unit + 1 < kUnits.size(); ++unit) ns /= 1000;
  return fmt::format("{:.10g} {}", ns, kUnits[unit]);
}

// Rounds `least` up to 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

class HeatMapDrawing {
 public:
  HeatMapDrawing(const HeatMap& map, const HeatMapLabels& labels)
      : map_(map), labels_(labels), extent_(map.extent()) {
    // A margin, so that there is always a labelled value in view.
    constexpr uint32_t kMargin = 3;
    first_row_ = extent_.first_row - std::min(extent_.first_row, kMargin);
    end_row_ = std::min(extent_.end_row + kMargin, HeatMap::Scale::kBuckets);
  }

  std::string draw() {
    out_ = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="sans-serif" font-size="12" fill="#222">)"
        "\n",
        kWidth, kHeight);
    box(0, 0, kWidth, kHeight, "#fff");
    out_ +=
        fmt::format(R"(<text x="{}" y="26" font-size="16">{}</text>)", kLeft, escape_markup(labels_.title));
    draw_gaps();
    draw_time_axis();
    if (extent_.total == 0) {
      text(kLeft + kPlotWidth / 2, kTop + kPlotHeight / 2, "middle", "Nothing was measured");
    } else {
      draw_value_axis();
      draw_cells();
      draw_legend();
    }
    out_ += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#888"/>)", kLeft,
                        kTop, kPlotWidth, kPlotHeight);
    return out_ + "\n</svg>\n";
  }

 private:
  void box(double x, double y, double width, double height, std::string_view fill,
           std::string_view tip = "") {
    out_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}")", x, y,
                        width, height, fill);
    out_ += tip.empty() ? "/>\n" : fmt::format("><title>{}</title></rect>\n", tip);
  }

  void text(double x, double y, std::string_view anchor, std::string_view words) {
    out_ +=
        fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, words);
  }

  double length() const {
    return static_cast<double>(map_.column_width().count()) * static_cast<double>(map_.columns());
  }
  double x_of(Time time) const {
    const double share = static_cast<double>(elapsed(map_.begin(), time).count()) / length();
    return kLeft + kPlotWidth * std::min(1.0, share);
  }
  // Whole pixels, or seams would show between the cells.
  double y_of(double row) const {
    return std::round(kBottom - kPlotHeight * (row - first_row_) / (end_row_ - first_row_));
  }
  std::string value_text(uint64_t value) const {
    return labels_.of_durations
               ? format_duration(Duration{static_cast<int64_t>(std::min<uint64_t>(value, INT64_MAX))})
               : format_count(value);
  }

  void draw_gaps() {
    for (const TimeRange& gap : labels_.gaps) {
      const double x = x_of(gap.begin);
      box(x, kTop, std::max(1.0, x_of(gap.end) - x), kPlotHeight, "#cfd8e3", "Events are missing");
    }
    if (labels_.gaps.empty()) return;
    box(kLeft, kHeight - 22, 12, 12, "#cfd8e3");
    text(kLeft + 18, kHeight - 12, "start", "events are missing");
  }

  void draw_time_axis() {
    const double step = round_step(length() / 9);
    const auto begin = static_cast<double>(elapsed(labels_.origin, map_.begin()).count());
    for (double tick = std::ceil(begin / step); tick * step <= begin + length(); ++tick) {
      const double x = std::round(kLeft + kPlotWidth * (tick * step - begin) / length());
      box(x, kBottom, 1, 5, "#888");
      text(x, kBottom + 18, "middle", tick == 0 ? "0" : round_duration(tick * step));
      if (tick + 1 == tick) break;  // a double this large cannot count any further
    }
    text(kLeft + kPlotWidth / 2, kHeight - 12, "middle", "time from the start of the trace");
  }

  void draw_value_axis() {
    using Scale = HeatMap::Scale;
    const bool is_narrow = end_row_ - first_row_ <= 10 * Scale::kSteps;
    for (uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10) {
      for (const uint64_t value : {power, 2 * power, 5 * power}) {
        const uint32_t row = Scale::bucket_of(value);
        if (row < first_row_ || row >= end_row_ || (value != power && !is_narrow)) continue;
        const auto within = static_cast<double>(value - Scale::low(row)) /
                            static_cast<double>(Scale::low(row + 1) - Scale::low(row));
        const double y = y_of(row + within);
        box(kLeft, y, kPlotWidth, 1, "#e4e4e4");
        const auto number = static_cast<double>(value);
        text(kLeft - 8, y + 4, "end",
             labels_.of_durations ? round_duration(number) : fmt::format("{:g}", number));
      }
    }
  }

  void draw_cells() {
    // Counts are shaded by their logarithm: on a linear scale everything but the mode would look alike.
    const double steps = kShades.size() / std::log(static_cast<double>(extent_.most) + 1);
    for (size_t column = 0; column < map_.columns(); ++column) {
      const Time time = map_.begin() + map_.column_width() * static_cast<int64_t>(column);
      const double x = std::round(x_of(time)), width = std::round(x_of(time + map_.column_width())) - x;
      for (uint32_t row = extent_.first_row; row < extent_.end_row; ++row) {
        const uint64_t count = map_.count(column, row);
        if (count == 0) continue;
        const auto shade = static_cast<size_t>(std::log(static_cast<double>(count)) * steps);
        box(x, y_of(row + 1), width, y_of(row) - y_of(row + 1), kShades[std::min(shade, kShades.size() - 1)],
            fmt::format("{} of {} to {} at {:.6f}s", format_count(count),
                        value_text(HeatMap::Scale::low(row)), value_text(HeatMap::Scale::low(row + 1)),
                        std::chrono::duration<double>(time - labels_.origin).count()));
      }
    }
  }

  void draw_legend() {
    constexpr double kSwatch = 16;
    double x = kLeft + kPlotWidth - 60 - kSwatch * kShades.size();
    text(x - 6, kHeight - 12, "end", "count in a cell: 1");
    for (const std::string_view shade : kShades) {
      box(x, kHeight - 22, kSwatch, 12, shade);
      x += kSwatch;
      if (extent_.most == 1) return;
    }
    text(x + 6, kHeight - 12, "start", format_count(extent_.most));
  }

  const HeatMap& map_;
  const HeatMapLabels& labels_;
  HeatMap::Extent extent_;
  uint32_t first_row_ = 0;
  uint32_t end_row_ = 0;
  std::string out_;
};

}  // namespace

void HeatMapLabels::shade(const Gap& gap, const HeatMap& map) {
  constexpr size_t kShadedGaps = 1000;
  if (!gap.costs_events() || gap.reason == GapReason::offline) return;
  const bool joins =
      !gaps.empty() && (gap.begin <= gaps.back().end + map.column_width() / 2 || gaps.size() == kShadedGaps);
  if (!joins) gaps.push_back({gap.begin, gap.end});
  gaps.back().end = std::max(gaps.back().end, gap.end);
}

std::string draw_heat_map(const HeatMap& map, const HeatMapLabels& labels) {
  return HeatMapDrawing(map, labels).draw();
}

}  // namespace kreel::analyzer
