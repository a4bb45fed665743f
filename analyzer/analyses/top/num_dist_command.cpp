// The distribution of a number that events carry.
#include <fmt/core.h>

#include <filesystem>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/top/keyed_rows.h"
#include "analyzer/analyses/top/number_field.h"
#include "analyzer/analyses/top/target_tasks.h"
#include "analyzer/render/heat_map_svg.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/event_text/print_format.h"
#include "analyzer/replay/partial_recording.h"
#include "analyzer/results/longest.h"
#include "analyzer/results/signed_distribution.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostRows = 100'000;
constexpr size_t kMostOutliers = 10'000;
constexpr size_t kMostHeatMaps = 16;

// The values of one event type.
struct Series {
  std::string name;
  NumberField number;
  PrintFormat format;
  std::vector<SignedDistribution> by_row;
  std::optional<HeatMap> heat_map;
  HeatMapLabels labels;
  uint64_t undrawn = 0;
};

struct Outlier {
  size_t series = 0;
  Time time{};
  Cpu cpu = Cpu::none;
  Task task;
  StackId stack = StackId::none;
  std::string text;
};

// Looks for delay= or num=. Either one in -e overrides both of those that were stored when recording.
std::optional<std::string_view> number_name(const ChosenEvent& event) {
  for (const Properties* attributes : {&event.typed, &event.attributes}) {
    for (const char* attribute : {"delay", "num"}) {
      if (const auto name = attributes->get(attribute)) return name;
    }
  }
  return std::nullopt;
}

const Field& number_field(const ChosenEvent& event) {
  const auto name = number_name(event);
  if (const Field* field = name ? event.type->find_integer(*name) : nullptr) return *field;
  std::vector<std::string> numbers;
  for (const Field& field : event.type->fields) {
    if (field.kind == FieldKind::integer && !field.name.starts_with("common_")) numbers.push_back(field.name);
  }
  throw UsageError(fmt::format("name a numeric field of {0}, as in -e '{0}//delay=FIELD/'. It has: {1}",
                               event.type->name, join(numbers, ", ")));
}

class NumDist final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("-e,--event", "SELECTOR",
                  "The events, each with delay=FIELD or num=FIELD (default: those recorded with one)",
                  collect(selectors_));
    keys_.declare(options);
    target_.declare(options);
    options.value("--unit", "ns|us|ms|s|none", "The field's unit of time, if its name does not show it",
                  store(unit_, parse_time_unit));
    options.flag("--signed", "Read an unsigned field, such as a system call's argument, as signed",
                 is_signed_);
    options.value("--than", "LIMIT", "List the events above this duration or number, with stack traces",
                  store(than_text_));
    options.flag("--hist", "Print a histogram for each row", shows_histograms_);
    options.value("--heatmap", "OUT.svg", "Draw a heat map of the values over time", store(heat_map_path_));
  }

  bool announces() const override { return than_text_.has_value(); }
  bool needs_only_selected_time() const override { return !target_.narrows(); }

  void start(Replay& replay) override {
    replay_ = &replay;
    events_ = choose_events(replay.info(), selectors_);
    if (selectors_.empty())
      std::erase_if(events_, [](const ChosenEvent& event) { return !number_name(event); });
    if (events_.empty()) {
      throw MissingEvents(replay, "events with delay=FIELD, which -e can also give at replay",
                          "-e 'sched:sched_stat_runtime//delay=runtime/' -a");
    }
    target_.start(replay, events_);
    resolve_series();
    if (than_text_) than_ = parse_limit(*than_text_);
    keys_.resolve(events_, std::max<size_t>(1, kMostRows / events_.size()));
    if (heat_map_path_) start_heat_maps();
    for (size_t i = 0; i < events_.size(); ++i)
      replay.on(*events_[i].type, [this, i](const Event& event) { add(i, event); }, Edges::include);
  }

  Report report(Replay& replay) override {
    Report report{.facts = {{"count", "Measured", count_}, target_.fact()}, .tables = {row_table()}};
    if (count_ == 0) warn_of_empty_selection(replay, "event", report.warnings);
    if (than_) {
      report.tables.push_back(outlier_table());
      report.facts.push_back({"outlier_count", report.tables.back().title, outliers_.offered()});
      warn_of_cut_list("greatest", kMostOutliers, outliers_.offered(), "outlier", "raise --than",
                       report.warnings);
    }
    if (heat_map_path_) draw_heat_maps(report);
    keys_.warn_of_overflow(report.warnings);
    for (const ChosenEvent& event : events_)
      warn_of_partial_recording(*event.type, report.warnings, event.typed_filter);
    return report;
  }

  void next_interval() override {
    for (Series& series : series_) series.by_row.clear();
    keys_.clear();
    outliers_.clear();
    target_.clear();
    count_ = 0;
  }

 private:
  // All rows share the same columns, so values are shown as durations only if every field is a time.
  void resolve_series() {
    for (const ChosenEvent& event : events_) {
      const Field& field = number_field(event);
      const Duration unit = unit_.value_or(time_unit_of(*event.type, field));
      of_durations_ &= unit > Duration::zero();
      series_.push_back({std::string(event.name()),
                         {&field, field.is_signed || is_signed_, unit.count()},
                         PrintFormat(*event.type)});
    }
    for (Series& series : series_) series.number.scale = of_durations_ ? series.number.scale : 1;
  }

  WideInteger parse_limit(std::string_view text) const try {
    text = trim(text);
    const int sign = text.starts_with('-') ? -1 : 1;
    text.remove_prefix(sign < 0 ? 1 : 0);
    if (of_durations_) return sign * parse_duration_or_ms(text).count();
    if (text.ends_with('s')) {
      throw UsageError("not every field is known to be a time; give the unit with --unit, such as --unit ns");
    }
    const auto exact = to_integer<uint64_t>(text);
    return sign * WideInteger{exact ? *exact : parse_size(text)};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--than: {}", error.what()));
  }

  void add(size_t index, const Event& event) {
    if (!replay_->selection().has(event) || !events_[index].filter.matches(event)) return;
    if (!target_.admits(event)) return;
    Series& series = series_[index];
    const WideInteger value = series.number.of(event);
    const size_t row = keys_.row_of(index, event);
    if (row >= series.by_row.size()) series.by_row.resize(row + 1);
    series.by_row[row].add(value);
    ++count_;
    if (series.heat_map && value >= 0) series.heat_map->add(event.time, static_cast<uint64_t>(value));
    series.undrawn += value < 0;
    if (than_ && value > *than_) add_outlier(index, value, event);
  }

  void add_outlier(size_t index, WideInteger value, const Event& event) {
    outliers_.offer(value, [&] {
      Outlier outlier{index, event.time, event.cpu, *event.task, replay_->stacks().keep(event.stack)};
      series_[index].format.append(outlier.text, event);
      return outlier;
    });
    if (!has_listener()) return;
    // The kernel reports a delay at its end, so the outlier began that long before the event.
    const WideInteger length = of_durations_ ? value : 0;
    const WideInteger most = elapsed(replay_->origin(), event.time).count();
    announce({Alert::Kind::outlier,
              event.time - Duration{static_cast<int64_t>(std::clamp<WideInteger>(length, 0, most))},
              event.time,
              fmt::format("{}: {}, {}", series_[index].name, to_text(to_value(value, of_durations_), Time{}),
                          name_and_tid(*event.task))});
  }

  Table row_table() const {
    std::vector<Column> figures = statistics_columns(of_durations_);
    const bool has_histograms = shows_histograms_ || !keys_.has_keys();
    if (has_histograms)
      figures.insert(figures.end(), {{"below_zero", "BELOW ZERO"}, {"histogram", "HISTOGRAM"}});
    Table table{.key = "rows",
                .columns = {{"name", "EVENT", kKey}, {"field", "FIELD", kKey}},
                .when_empty = "Nothing was measured.",
                .is_ranked = keys_.has_keys()};
    keys_.append_columns(table.columns, figures);
    table.columns.insert(table.columns.end(), figures.begin(), figures.end());

    std::vector<std::pair<const Series*, size_t>> rows;
    for (const Series& series : series_) {
      for (size_t row = 0; row < series.by_row.size(); ++row) {
        if (series.by_row[row].count() > 0) rows.emplace_back(&series, row);
      }
    }
    const auto sum = [](const auto& row) { return row.first->by_row[row.second].sum(); };
    if (table.is_ranked) std::ranges::stable_sort(rows, std::greater{}, sum);
    for (const auto& [series, row] : rows) {
      const SignedDistribution& values = series->by_row[row];
      std::vector<Value> cells{series->name, series->number.field->name};
      keys_.append_cells(cells, row);
      values.append_statistics(cells, of_durations_);
      if (has_histograms)
        cells.insert(cells.end(), {values.negative_buckets(of_durations_), values.histogram(of_durations_)});
      table.rows.push_back(std::move(cells));
    }
    return table;
  }

  Table outlier_table() {
    Table table{.key = "outliers",
                .title = "Above " + to_text(to_value(*than_, of_durations_), Time{}),
                .columns = {{"name", "EVENT", kKey},
                            {"time_ns", "TIME", kKey},
                            {of_durations_ ? "duration_ns" : "value", "VALUE"},
                            {"comm", "TASK", kKey},
                            {"pid", "", kKey},
                            {"tid", "TID", kKey},
                            {"cpu", "CPU", kKey},
                            {"text", "FIELDS"},
                            {"stack", "STACK"}},
                .is_ranked = true};
    for (const auto& [value, one] : outliers_.sorted()) {
      table.rows.push_back({series_[one.series].name, one.time, to_value(value, of_durations_),
                            one.task.comm.view(), one.task.pid, one.task.tid, one.cpu, one.text,
                            replay_->name(one.stack)});
    }
    return table;
  }

  void start_heat_maps() {
    if (*heat_map_path_ == "-" && series_.size() > 1)
      throw UsageError("--heatmap - can print the heat map of only one event; choose it with -e");
    if (series_.size() > kMostHeatMaps)
      throw UsageError(fmt::format("--heatmap draws a file for each event, {} at most; choose fewer with -e",
                                   kMostHeatMaps));
    for (Series& series : series_) {
      series.heat_map.emplace(std::max(replay_->origin(), replay_->selection().range.begin));
      series.labels = {series.name + ": " + series.number.field->name, replay_->origin(), of_durations_};
    }
    replay_->on_gap(
        [this](const Gap& gap) {
          if (!replay_->selection().range.touches(gap.begin, gap.end)) return;
          for (size_t i = 0; i < series_.size(); ++i) {
            if (gap.affects(events_[i].type->id)) series_[i].labels.shade(gap, *series_[i].heat_map);
          }
        },
        Standby::include);
  }

  // The second event's heat map goes to OUT-2.svg, and so on.
  void draw_heat_maps(Report& report) {
    for (size_t i = 0; i < series_.size(); ++i) {
      Series& series = series_[i];
      std::filesystem::path path = *heat_map_path_;
      if (i > 0)
        path.replace_filename(fmt::format("{}-{}{}", path.stem().string(), i + 1, path.extension().string()));
      series.heat_map->reach(std::min(replay_->observed_end(), replay_->selection().range.end));
      report.attachments.push_back({path.string(), draw_heat_map(*series.heat_map, series.labels)});
      if (series.undrawn > 0) {
        report.warnings.push_back(
            {WarningCode::left_out, fmt::format("the heat map of {} leaves out {} below zero", series.name,
                                                format_count(series.undrawn, "value"))});
      }
    }
  }

  std::vector<std::string> selectors_;
  std::optional<Duration> unit_;
  std::optional<std::string> than_text_;
  std::optional<std::string> heat_map_path_;
  bool is_signed_ = false;
  bool shows_histograms_ = false;

  Replay* replay_ = nullptr;
  std::vector<ChosenEvent> events_;
  std::vector<Series> series_;  // one for each of events_
  TargetTasks target_;
  KeyedRows keys_{""};
  bool of_durations_ = true;
  std::optional<WideInteger> than_;
  Longest<Outlier, WideInteger> outliers_{kMostOutliers};
  uint64_t count_ = 0;
};

}  // namespace

void add_num_dist_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "num-dist",
                 .aliases = {"mpdelay"},
                 .summary = "The distribution of a duration or another number that events carry",
                 .examples =
                     "kreel num-dist -e 'sched:sched_stat_runtime//delay=runtime/' --than 5ms trace.kreel\n"
                     "kreel num-dist -e 'kmem:kmalloc//num=bytes_req/' --by comm trace.kreel",
                 .make = [] { return std::make_unique<NumDist>(); }});
}

}  // namespace kreel::analyzer
