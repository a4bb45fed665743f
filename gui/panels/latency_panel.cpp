// Shows one kind of `kreel latency`: its heat map, histogram, statistics and longest measurements.
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "analyzer/analyses/latency/latency_analysis.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/panels/heat_chart.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"
#include "gui/session/named_analysis.h"

namespace kreel::gui {
namespace {

constexpr size_t kLongestListed = 200;
constexpr size_t kLongestFlagged = 3;

struct LatencyKind {
  const char* title;
  const char* analysis;
  const char* event_prefix;  // a trace that has such events was recorded for this kind
};
// The panel starts with the first kind that the trace has events for.
constexpr std::array kLatencyKinds{LatencyKind{"Block I/O", "latency block", "block:"},
                                   LatencyKind{"System calls", "latency syscalls", "raw_syscalls:"},
                                   LatencyKind{"Run queue", "latency runqueue", "sched:sched_switch"},
                                   LatencyKind{"Interrupts", "latency irq", "irq:"}};

std::unique_ptr<Analysis> make_latency(const LatencyKind& kind, Duration than) {
  return make_analysis(kind.analysis, {"--than", std::to_string(than.count()) + "ns"});
}

Table take_table(Report& report, std::string_view key) {
  const auto found = std::ranges::find(report.tables, key, &Table::key);
  return found != report.tables.end() ? std::move(*found) : Table{};
}

// The row of the longest outlier in the cell. The table is sorted with the longest first.
std::optional<size_t> longest_in(const Table& outliers, const HeatChart::Cell& cell) {
  for (size_t row = 0; row < outliers.rows.size(); ++row) {
    const Duration duration = *cell_as<Duration>(outliers, row, "duration_ns");
    const Time start = *cell_as<Time>(outliers, row, "start_ns");
    if (duration >= cell.low && duration < cell.high && cell.range.contains(start)) return row;
  }
  return std::nullopt;
}

class LatencyPanel final : public Panel {
 public:
  explicit LatencyPanel(Session& session)
      : Panel(session, "Latency", {Change::selection}),
        kinds_(new QComboBox),
        total_(faint_label()),
        chart_(new HeatChart(session)),
        rows_(new TableView),
        longest_(new TableView) {
    for (const LatencyKind& kind : kLatencyKinds) kinds_->addItem(kind.title);
    auto* which = new QTabBar;
    auto* tables = new QStackedWidget;
    which->addTab("Statistics");
    tables->addWidget(rows_);
    which->addTab("Longest");
    tables->addWidget(longest_);
    longest_->setObjectName("longest");
    controls().addWidget(kinds_);
    controls().addWidget(total_, 1);
    controls().addWidget(which);
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(chart_);
    splitter->addWidget(tables);
    splitter->setSizes({480, 520});
    set_content(splitter);

    connect(which, &QTabBar::currentChanged, tables, &QStackedWidget::setCurrentIndex);
    connect(kinds_, &QComboBox::activated, this, [this] { invalidate(); });
    chart_->on_pick = [this](const HeatChart::Cell& cell) { go_to(cell); };
    longest_->on_pick = [this](size_t row) {
      session_.set_focus(outlier(longest_->table(), row), Follow::zoom);
    };
    rows_->on_pick = [this](size_t row) {
      session_.set_focus(focus_on(rows_->table(), row, session_.origin()));
    };
    session.on({Change::picture}, [this] { chart_->update(); });
  }

 private:
  const LatencyKind& kind() const { return kLatencyKinds[static_cast<size_t>(kinds_->currentIndex())]; }

  void choose_kind(const TraceInfo& info) {
    const auto* found = std::ranges::find_if(kLatencyKinds, [&](const LatencyKind& one) {
      return std::ranges::any_of(
          info.types, [&](const EventType& type) { return type.name.starts_with(one.event_prefix); });
    });
    kinds_->setCurrentIndex(found != kLatencyKinds.end() ? static_cast<int>(found - kLatencyKinds.begin())
                                                         : 0);
  }

  void refresh() override {
    if (is_new_trace()) choose_kind(session_.trace()->reader.info());
    total_->clear();
    session_.set_flags("latency", {});
    run([this, trace = session_.trace(), selection = session_.selection(),
         kind = kind()](const timeline::Progress& progress) {
      const auto analysis = make_latency(kind, {});
      auto& latency = dynamic_cast<LatencyAnalysis&>(*analysis);
      latency.keep_heat_map();
      Report report = analyse(latency, *trace, selection, progress);
      Table longest = take_table(report, "outliers");
      if (longest.rows.size() > kLongestListed) longest.rows.resize(kLongestListed);
      // The panel shortens the list itself, so the warning about a shortened list does not apply.
      std::erase_if(report.warnings,
                    [](const Warning& warning) { return warning.code == WarningCode::list_cut; });
      return [this, map = *latency.heat_map(), rows = take_table(report, "rows"), longest,
              warnings = report.warnings] {
        show_results(map, rows, longest);
        map.extent().total > 0 ? show_content(warnings) : show_message("Nothing was measured.", warnings);
      };
    });
  }

  void show_results(const HeatMap& map, const Table& rows, const Table& longest) {
    total_->setText(to_qt(format_count(map.extent().total) + " measured"));
    chart_->show_map(map);
    rows_->show_table(rows, session_.origin());
    longest_->show_table(longest, session_.origin());
    std::vector<Flag> flags;
    for (size_t row = 0; row < std::min(longest.rows.size(), kLongestFlagged); ++row) {
      const Focus focus = outlier(longest, row);
      flags.push_back({focus.title, Severity::notice, focus});
    }
    session_.set_flags("latency", std::move(flags));
  }

  Focus outlier(const Table& table, size_t row) const {
    Focus focus = focus_on(table, row, session_.origin());
    focus.title = std::string(kind().title) + ", " + focus.title;
    focus.is_about_task = true;
    return focus;
  }

  void go_to(const HeatChart::Cell& cell) {
    if (const auto row = longest_in(longest_->table(), cell))
      return session_.set_focus(outlier(longest_->table(), *row), Follow::zoom);
    // The list of the longest has nothing in this cell, so analyse the cell's time range again.
    run([this, cell, trace = session_.trace(), whole = session_.selection(),
         kind = kind()](const timeline::Progress& progress) {
      const auto analysis = make_latency(kind, std::max(cell.low - Duration{1}, Duration{}));
      const TimeRange read{cell.range.begin, std::min(cell.range.end, kEndOfTime - cell.high) + cell.high};
      Selection selection = whole;
      selection.range = cell.range;
      Report report = analyse(*analysis, *trace, selection, progress, read);
      return [this, cell, table = take_table(report, "outliers")] {
        if (const auto row = longest_in(table, cell))
          return session_.set_focus(outlier(table, *row), Follow::zoom);
        session_.jump_to(cell.range);
      };
    });
  }

  QComboBox* kinds_;
  QLabel* total_;
  HeatChart* chart_;
  TableView *rows_, *longest_;
};

}  // namespace

Panel* make_latency_panel(Session& session) { return new LatencyPanel(session); }

}  // namespace kreel::gui
