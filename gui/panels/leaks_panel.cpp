// Leaks by stack, and how each grew.
#include <QPainter>
#include <QSplitter>

#include "analyzer/leaks/leak_findings.h"
#include "analyzer/leaks/leak_tracker.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"

namespace kreel::gui {
namespace {

constexpr size_t kMostLeaks = 2000;
constexpr size_t kCurvesBehind = 6;

std::string amount_of(const Leak& leak, uint64_t amount) {
  return leak.bytes > 0 ? format_size(amount) : format_count(amount, "object");
}

std::string verdict_of(const Leak& leak, const LeakSummary& summary) {
  if (leak.doubt != Doubt::none) return "uncertain: " + std::string(to_string(leak.doubt));
  const std::string verdict = is_suspect(leak, summary) ? "likely a leak" : "never freed";
  return verdict + (leak.is_estimate ? " (estimate)" : leak.is_lower_bound ? " (at least)" : "");
}

// The picked leak's curve, before those of the worst others.
class GrowthChart : public QWidget {
 public:
  explicit GrowthChart(const Session& session) : session_(session) { setMinimumWidth(200); }

  std::vector<Leak> leaks;
  TimeRange window;
  size_t picked = 0;

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Theme& theme = session_.theme();
    QPainter painter(this);
    painter.fillRect(rect(), theme.base);
    if (leaks.empty() || timeline::length(window) <= Duration{}) return;
    const Leak& leak = leaks[picked];
    const int line = fontMetrics().height();
    const QRect plot = rect().adjusted(10, 2 * line + 10, -10, -line - 6);
    painter.setPen(theme.text);
    draw_fitted(painter, QRect(10, 3, plot.width(), line), to_qt("Never freed, from " + leak_site(leak)));
    painter.setPen(theme.faint);
    const uint64_t most = std::max<uint64_t>(leak.curve.back(), 1);
    draw_fitted(painter, QRect(10, plot.top() - line - 1, plot.width(), line), to_qt(amount_of(leak, most)));
    painter.fillRect(plot.left(), plot.top(), plot.width(), 1, theme.line);
    const timeline::Viewport view{window, std::max(plot.width(), 1)};
    for (const auto& tick :
         ruler_ticks(view, fontMetrics().averageCharWidth(), session_.origin(), session_.ruler_clock())) {
      const int x = plot.left() + qRound(view.x_of(tick.time));
      painter.fillRect(x, plot.top(), 1, plot.height() + 4, theme.line);
      draw_fitted(painter, QRect(x + 3, plot.bottom() + 3, width() - x - 3, line), to_qt(tick.label));
    }

    const auto curve_of = [&](const Leak& one) {
      QPolygonF points{QPointF(plot.bottomLeft())};
      for (size_t i = 0; i < one.curve.size(); ++i) {
        const double share = std::min(static_cast<double>(one.curve[i]) / static_cast<double>(most), 100.0);
        points << QPointF(plot.left() + plot.width() * static_cast<double>(i + 1) / Leak::kCurvePoints,
                          plot.bottom() - share * (plot.height() - 1));
      }
      return points;
    };
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(plot.adjusted(0, -1, 0, 1));
    painter.setPen(translucent(theme.faint, 130));
    for (size_t i = 0; i < std::min(leaks.size(), kCurvesBehind); ++i)
      painter.drawPolyline(curve_of(leaks[i]));
    painter.setPen(Qt::NoPen);
    painter.setBrush(translucent(theme.accent, 45));
    painter.drawPolygon(curve_of(leak) << QPointF(plot.right() + 1, plot.bottom()));
    painter.setPen(QPen(theme.accent, 2));
    painter.drawPolyline(curve_of(leak));
  }

  const Session& session_;
};

class LeaksPanel final : public Panel {
 public:
  explicit LeaksPanel(Session& session)
      : Panel(session, "Leaks", {Change::selection, Change::survey}),
        table_(new TableView),
        chart_(new GrowthChart(session)) {
    table_->setObjectName("leaks");
    table_->on_pick = [this](size_t row) { pick(row); };
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(table_);
    splitter->addWidget(chart_);
    splitter->setSizes({680, 320});
    set_content(splitter);
    session.on({Change::picture}, [this] { chart_->update(); });
  }

 private:
  void refresh() override {
    const timeline::Survey* survey = session_.survey();
    if (survey != nullptr && survey->leaks && session_.selection() == Selection{})
      return show_summary(*survey->leaks);
    run([this, trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      Replay replay(trace->reader, selection);
      LeakTracker tracker(replay);
      replay.on_progress(progress);
      replay.run();
      return [this, summary = tracker.summarize()] { show_summary(summary); };
    });
  }

  void show_summary(const LeakSummary& summary) {
    std::vector<Leak>& leaks = chart_->leaks;
    leaks.clear();
    for (const std::vector<Leak>* some : {&summary.leaks, &summary.uncertain})
      std::copy_n(some->begin(), std::min(some->size(), kMostLeaks), std::back_inserter(leaks));
    chart_->window = summary.window;
    chart_->picked = 0;
    chart_->update();
    Table table{.columns = {{"site", "Allocated in"},
                            {"bytes", summary.has_sizes ? "Bytes" : ""},
                            {"objects", "Objects"},
                            {"growth", "Growth"},
                            {"verdict", "Verdict"},
                            {"process", "Process"},
                            {"cache", "Cache"},
                            {"stack", "Stack"}}};
    for (const Leak& leak : leaks) {
      table.rows.push_back({leak_site(leak), ByteCount{leak.bytes}, leak.objects,
                            leak.is_steady ? amount_of(leak, leak.growth()) + "/s" : "",
                            verdict_of(leak, summary), leak.owner.comm.view(), leak.cache, leak.stack});
    }
    table_->show_table(std::move(table), session_.origin());
    leaks.empty() ? show_message("No leaks.", summary.warnings) : show_content(summary.warnings);
  }

  void pick(size_t row) {
    const Leak& leak = chart_->leaks[row];
    chart_->picked = row;
    chart_->update();
    Focus focus = focus_on(table_->table(), row, session_.origin());
    focus.title = amount_of(leak, leak.weight()) + " from " + focus.title;
    if (leak.doubt != Doubt::none)
      focus.notes.push_back("Not proven to leak: " + std::string(explain(leak.doubt)));
    focus.range = {leak.first, leak.last};
    focus.place.tid = Tid{raw(leak.owner.pid)};
    session_.set_focus(std::move(focus), Follow::show);
  }

  TableView* table_;
  GrowthChart* chart_;
};

}  // namespace

Panel* make_leaks_panel(Session& session) { return new LeaksPanel(session); }

}  // namespace kreel::gui
