// Shows one kind of `kreel latency`: its heat map, histogram, statistics and longest measurements.
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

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
constexpr std::array kLatencyKinds{LatencyKind{"System calls", "latency syscalls", "raw_syscalls:"},
                                   LatencyKind{"Block I/O", "latency block", "block:"},
                                   LatencyKind{"Run queue", "latency runqueue", "sched:sched_switch"},
                                   LatencyKind{"Interrupts", "latency irq", "irq:"}};

using Narrowing = LatencyAnalysis::Narrowing;

std::unique_ptr<Analysis> make_latency(const LatencyKind& kind, Duration than, const Narrowing& narrowing) {
  auto analysis = make_analysis(kind.analysis, {"--than", std::to_string(than.count()) + "ns"});
  dynamic_cast<LatencyAnalysis&>(*analysis).narrow_to(narrowing);
  return analysis;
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
        narrowed_(new QToolButton),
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
    rows_->setObjectName("statistics");
    kinds_->setObjectName("latency_kind");
    which->setObjectName("latency_table");
    narrowed_->setObjectName("chip");
    narrowed_->setToolTip("The heat map and the longest show only this. Click to see all again.");
    narrowed_->hide();
    controls().addWidget(kinds_);
    controls().addWidget(narrowed_);
    controls().addWidget(total_, 1);
    controls().addWidget(which);
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(chart_);
    splitter->addWidget(tables);
    splitter->setSizes({380, 620});
    tables->setFocusProxy(rows_);
    set_content(splitter, tables);

    connect(which, &QTabBar::currentChanged, tables, [tables](int index) {
      tables->setCurrentIndex(index);
      tables->setFocusProxy(tables->currentWidget());
    });
    connect(kinds_, &QComboBox::activated, this, [this] { narrow({}, ""); });
    connect(narrowed_, &QToolButton::clicked, this, [this] { narrow({}, ""); });
    chart_->on_pick = [this](const HeatChart::Cell& cell) { go_to(cell); };
    longest_->on_pick = [this](size_t row) { show_outlier(longest_->table(), row); };
    rows_->on_pick = [this](size_t row) { narrow_to_row(row); };
    session.on({Change::picture}, [this] { chart_->update(); });
  }

 private:
  const LatencyKind& kind() const { return kLatencyKinds[static_cast<size_t>(kinds_->currentIndex())]; }

  void choose_kind(const TraceInfo& info) {
    const auto* found = std::ranges::find_if(kLatencyKinds, [&](const LatencyKind& one) {
      return std::ranges::any_of(info.types, [&](const EventType& type) {
        return type.name.starts_with(one.event_prefix) && !type.attributes.has(kBurstAttribute);
      });
    });
    kinds_->setCurrentIndex(found != kLatencyKinds.end() ? static_cast<int>(found - kLatencyKinds.begin())
                                                         : 0);
  }

  void narrow(Narrowing narrowing, const std::string& name) {
    narrowing_ = std::move(narrowing);
    narrowed_->setText(as_caption(to_qt("Only " + name + "  ×")));
    narrowed_->setVisible(!name.empty());
    invalidate();
  }

  void narrow_to_row(size_t row) {
    const std::string name = *cell_as<std::string>(rows_->table(), row, "name");
    const auto* tid = cell_as<Identifier>(rows_->table(), row, "tid");
    is_going_to_slowest_ = true;
    narrow(tid != nullptr ? Narrowing{.tid = Tid{static_cast<int32_t>(tid->number)}} : Narrowing{name}, name);
  }

  void refresh() override {
    if (is_new_trace()) {
      choose_kind(session_.trace()->reader.info());
      narrowing_ = {};
      narrowed_->hide();
    }
    total_->clear();
    session_.set_flags("latency", {});
    run([this, trace = session_.trace(), selection = session_.selection(), kind = kind(),
         narrowing = narrowing_,
         goes_to_slowest = std::exchange(is_going_to_slowest_, false)](const timeline::Progress& progress) {
      const auto analysis = make_latency(kind, {}, narrowing);
      auto& latency = dynamic_cast<LatencyAnalysis&>(*analysis);
      latency.keep_heat_map();
      Report report = analyse(latency, *trace, selection, progress);
      Table longest = take_table(report, "outliers");
      if (longest.rows.size() > kLongestListed) longest.rows.resize(kLongestListed);
      // The panel shortens the list itself, so the warning about a shortened list does not apply.
      std::erase_if(report.warnings,
                    [](const Warning& warning) { return warning.code == WarningCode::list_cut; });
      return [this, goes_to_slowest, map = *latency.heat_map(), rows = take_table(report, "rows"), longest,
              warnings = report.warnings] {
        // The statistics have not changed then, and keep their current row.
        if (!goes_to_slowest) rows_->show_table(rows, session_.origin());
        show_results(map, longest);
        !rows.rows.empty() ? show_content(warnings) : show_message("Nothing was measured.", warnings);
        if (goes_to_slowest && !longest.rows.empty()) show_outlier(longest, 0);
      };
    });
  }

  void show_results(const HeatMap& map, const Table& longest) {
    const bool hides_idle = is_of_calls() && narrowing_.subject.empty();
    total_->setText(
        to_qt(format_count(map.extent().total) + " measured" +
              (hides_idle ? ", without the calls that wait for work, such as poll and futex" : "")));
    chart_->show_map(map);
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

  bool is_of_calls() const { return std::string_view(kind().analysis) == "latency syscalls"; }

  // A call or a request is looked up on its track, which tells more than its row does.
  void show_outlier(const Table& table, size_t row) {
    const Focus focus = outlier(table, row);
    session_.set_focus(focus, Follow::zoom);
    if (session_.survey() == nullptr) return;
    const Duration duration = timeline::length(*focus.range);
    if (is_of_calls())
      return session_.inspect(
          {{.tid = focus.place.tid}, focus.range->begin + duration / 2, {}, timeline::Part::call},
          Follow::show);
    const std::string& name = *cell_as<std::string>(table, row, "name");
    const std::vector<timeline::Disk>& disks = session_.survey()->tile->disk_tracks.disks;
    for (uint32_t i = 0; i < disks.size() && !name.ends_with("queue"); ++i) {
      if (name.starts_with(disks[i].name + " "))
        session_.inspect(
            timeline::InspectedRequest{.disk = timeline::DiskId{i}, .range = *focus.range}.spot(),
            Follow::show);
    }
  }

  void go_to(const HeatChart::Cell& cell) {
    if (const auto row = longest_in(longest_->table(), cell)) return show_outlier(longest_->table(), *row);
    // The list of the longest has nothing in this cell, so analyse the cell's time range again.
    run([this, cell, trace = session_.trace(), whole = session_.selection(), kind = kind(),
         narrowing = narrowing_](const timeline::Progress& progress) {
      const auto analysis = make_latency(kind, std::max(cell.low - Duration{1}, Duration{}), narrowing);
      const TimeRange read{cell.range.begin, std::min(cell.range.end, kEndOfTime - cell.high) + cell.high};
      Selection selection = whole;
      selection.range = cell.range;
      Report report = analyse(*analysis, *trace, selection, progress, read);
      return [this, cell, table = take_table(report, "outliers")] {
        if (const auto row = longest_in(table, cell)) return show_outlier(table, *row);
        session_.jump_to(cell.range);
      };
    });
  }

  QComboBox* kinds_;
  QToolButton* narrowed_;
  QLabel* total_;
  HeatChart* chart_;
  TableView *rows_, *longest_;
  Narrowing narrowing_;
  bool is_going_to_slowest_ = false;
};

}  // namespace

Panel* make_latency_panel(Session& session) { return new LatencyPanel(session); }

}  // namespace kreel::gui
