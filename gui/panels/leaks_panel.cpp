// Leaks by stack, and how each grew.
#include <QSplitter>

#include "analyzer/analyses/leaks/leak_findings.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/panels/growth_chart.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"

namespace kreel::gui {
namespace {

constexpr size_t kMostLeaks = 2000;

std::string verdict_of(const Leak& leak, const LeakSummary& summary) {
  if (leak.doubt != Doubt::none) return "uncertain: " + std::string(to_string(leak.doubt));
  const std::string verdict = is_suspect(leak, summary) ? "likely a leak" : "never freed";
  return verdict + (leak.is_estimate ? " (estimate)" : leak.is_lower_bound ? " (at least)" : "");
}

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
    set_content(splitter, table_);
    session.on({Change::picture}, [this] { chart_->update(); });
  }

 private:
  void refresh() override {
    const timeline::Survey* survey = session_.survey();
    if (survey != nullptr && survey->leaks && session_.selection() == Selection{})
      return show_summary(*survey->leaks);
    run([this, trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      Replay replay(trace->reader, selection, trace->symbols);
      LeakTracker& tracker = replay.model<LeakTracker>(LeakOptions{});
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
