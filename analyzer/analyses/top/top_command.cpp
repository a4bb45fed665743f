// Counts of events and sums of their fields, side by side, for each key.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/top/keyed_rows.h"
#include "analyzer/analyses/top/target_tasks.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/partial_recording.h"
#include "analyzer/results/wide_integer.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostKeys = 500'000;
constexpr size_t kMostCells = 4'000'000;

// A column: the count of one event, or the sum of one of its fields.
struct TopFigure {
  const Field* field = nullptr;  // null for a count
  bool ranks_first = false;
  Column column;
};

class Top final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("-e,--event", "SELECTOR",
                  "Events to count, with optional key=, top-by=, top-add=, comm= and alias= (default: all)",
                  collect(selectors_));
    keys_.declare(options);
    target_.declare(options);
  }

  bool needs_only_selected_time() const override { return !target_.narrows(); }

  void start(Replay& replay) override {
    events_ = choose_events(replay.info(), selectors_);
    if (events_.empty()) throw MissingEvents(replay, "events to count", "-e EVENT -a");
    target_.start(replay, events_);
    figures_.push_back({.column = {"count", "EVENTS", kMeasure}});
    for (size_t chosen = 0; chosen < events_.size(); ++chosen) {
      const size_t first = figures_.size();
      add_figures(events_[chosen]);
      overlaps_.push_back(counted_elsewhere(events_, chosen));
      const auto count = [this, &selection = replay.selection(), chosen, first,
                          end = figures_.size()](const Event& event) {
        if (selection.has(event) && events_[chosen].filter.matches(event) && target_.admits(event))
          add(chosen, first, end, event);
      };
      replay.on(*events_[chosen].type, count, Edges::include);
    }
    // With only one count, hide the total, which would repeat it.
    if (figures_.size() == 2 && figures_[1].field == nullptr) figures_[0].column.title.clear();
    keys_.resolve(events_, std::min(kMostKeys, kMostCells / figures_.size()));
  }

  Report report(Replay& replay) override {
    std::vector<WideInteger> totals(figures_.size());
    for (size_t cell = 0; cell < sums_.size(); ++cell) totals[cell % figures_.size()] += sums_[cell];
    Table by_column{.is_map = true};
    for (size_t i = 1; i < figures_.size(); ++i)
      by_column.rows.push_back({figures_[i].column.key, to_value(totals[i])});

    Report report{.facts = {{"count", "Events", to_value(totals[0])},
                            {"row_count", "Rows", keys_.size()},
                            target_.fact(),
                            {"totals", "", std::move(by_column)}},
                  .tables = {table(totals)}};
    if (keys_.size() == 0) warn_of_empty_selection(replay, "event", report.warnings);
    keys_.warn_of_overflow(report.warnings);
    for (const ChosenEvent& event : events_)
      warn_of_partial_recording(*event.type, report.warnings, event.typed_filter);
    return report;
  }

  void next_interval() override {
    keys_.clear();
    sums_.clear();
    target_.clear();
  }

 private:
  void add_figures(const ChosenEvent& event) {
    const size_t first = figures_.size();
    const std::string& type = event.type->name;
    // Any top-by= or top-add= in -e overrides all of those that were stored when recording.
    const bool is_typed = event.typed.has("top-by") || event.typed.has("top-add");
    for (const auto& [attribute, names] : is_typed ? event.typed : event.attributes) {
      if (attribute != "top-by" && attribute != "top-add") continue;
      for (const std::string_view name : split(names, '+')) {
        const Field* field = event.type->find_integer(name);
        if (field == nullptr)
          throw UsageError(fmt::format("{}={}: {} has no integer field of that name", attribute, name, type));
        figures_.push_back(
            {field, attribute == "top-by", {type + "." + field->name, to_upper(name), kMeasure}});
      }
    }
    if (figures_.size() == first)
      figures_.push_back({.column = {type, to_upper(type.substr(type.find(':') + 1)), kMeasure}});
    if (const auto alias = event.attributes.get("alias"))
      figures_[first].column = {std::string(*alias), to_upper(*alias), kMeasure};
    for (size_t i = first; i < figures_.size(); ++i) make_distinct(i);
  }

  // Appends "#2", "#3" and so on to a column key or title that is already in use.
  void make_distinct(size_t figure) {
    for (std::string Column::* part : {&Column::key, &Column::title}) {
      std::string& text = figures_[figure].column.*part;
      const auto is_taken = [&] {
        return text == "name" ||
               std::any_of(figures_.begin(), figures_.begin() + static_cast<ptrdiff_t>(figure),
                           [&](const TopFigure& other) { return other.column.*part == text; });
      };
      const std::string plain = text;
      for (int number = 2; is_taken(); ++number) text = fmt::format("{}#{}", plain, number);
    }
  }

  void add(size_t chosen, size_t first, size_t end, const Event& event) {
    const size_t start = keys_.row_of(chosen, event) * figures_.size();
    if (start == sums_.size()) sums_.resize(start + figures_.size());
    const auto has_it = [&](const Filter& filter) { return filter.matches(event); };
    if (std::ranges::none_of(overlaps_[chosen], has_it)) ++sums_[start];
    for (size_t i = first; i < end; ++i) {
      const Field* field = figures_[i].field;
      sums_[start + i] += field != nullptr ? widen(event.record.integer(*field), field->is_signed) : 1;
    }
  }

  // Sorts by the top-by columns, then by the rest from the left. Without -e, the total count leads the rest.
  std::vector<size_t> ranked_rows() const {
    std::vector<size_t> order(figures_.size()), rows(keys_.size());
    std::iota(order.begin(), order.end(), 0);
    if (!selectors_.empty()) std::ranges::rotate(order, order.begin() + 1);
    std::ranges::stable_partition(order, [this](size_t figure) { return figures_[figure].ranks_first; });
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, [&](size_t a, size_t b) {
      for (const size_t figure : order) {
        if (sum(a, figure) != sum(b, figure)) return sum(a, figure) > sum(b, figure);
      }
      return false;
    });
    return rows;
  }

  WideInteger sum(size_t row, size_t figure) const { return sums_[row * figures_.size() + figure]; }

  Table table(const std::vector<WideInteger>& totals) const {
    std::vector<Column> columns;
    for (size_t i = 0; i < figures_.size(); ++i) {
      columns.push_back(figures_[i].column);
      // A glob can name hundreds of events that never happen.
      constexpr size_t kFew = 8;
      if (figures_.size() > kFew && figures_[i].field == nullptr && totals[i] == 0)
        columns.back().title.clear();
    }
    Table table{
        .key = "rows", .columns = {{"name", "", kKey}}, .when_empty = "No events.", .is_ranked = true};
    keys_.append_columns(table.columns, columns);
    table.columns.insert(table.columns.end(), columns.begin(), columns.end());
    for (const size_t row : ranked_rows()) {
      std::vector<Value>& cells = table.rows.emplace_back();
      cells.reserve(table.columns.size());
      cells.emplace_back(keys_.name(row));
      keys_.append_cells(cells, row);
      for (size_t i = 0; i < figures_.size(); ++i) cells.push_back(to_value(sum(row, i)));
    }
    return table;
  }

  std::vector<std::string> selectors_;
  std::vector<ChosenEvent> events_;
  std::vector<std::vector<Filter>> overlaps_;  // counted_elsewhere() for each of events_
  TargetTasks target_;
  KeyedRows keys_{"TID"};
  std::vector<TopFigure> figures_;  // the first counts all events
  std::vector<WideInteger> sums_;   // for each row, one for each figure
};

}  // namespace

void add_top_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "top",
                 .summary = "Counts of events and sums of their fields, by task, CPU or any key",
                 .examples = "kreel top --by cpu trace.kreel\n"
                             "kreel top -e 'irq:irq_handler_entry//key=irq/comm=name/' trace.kreel\n"
                             "kreel top --live -a -e 'sched:sched_stat_runtime//key=pid/top-by=runtime/' \\\n"
                             "    -e 'sched:sched_switch//key=prev_pid/alias=switches/'",
                 .preset = "sched",
                 .redraws = true,
                 .make = [] { return std::make_unique<Top>(); }});
}

}  // namespace kreel::analyzer
