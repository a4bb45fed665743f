// Where the selection's time or memory went, by stack.
#include <fmt/core.h>

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "gui/look/plain_text.h"
#include "gui/panels/flame_chart.h"
#include "gui/panels/panel.h"

namespace kreel::gui {
namespace {

class FlamePanel final : public Panel {
 public:
  explicit FlamePanel(Session& session)
      : Panel(session, "Flame graph", {Change::selection}),
        kinds_(new QComboBox),
        by_task_(new QCheckBox("By task")),
        bottom_up_(new QCheckBox("Bottom-up")),
        matches_(plain_label()),
        chart_(new FlameChart(session)) {
    kinds_->addItems({"On a CPU", "Off a CPU", "Leaked bytes"});  // in the order of ProfileKind
    by_task_->setChecked(true);
    bottom_up_->setObjectName("flame_bottom_up");
    for (QWidget* control : std::initializer_list<QWidget*>{kinds_, by_task_, bottom_up_})
      controls().addWidget(control);
    controls().addStretch();
    controls().addWidget(matches_);
    set_content(chart_);

    connect(kinds_, &QComboBox::activated, this, [this] { invalidate(); });
    for (QCheckBox* box : {by_task_, bottom_up_})
      connect(box, &QCheckBox::toggled, this, [this] { invalidate(); });
    chart_->on_pick = [this](FlameChart::Node node) { pick(node); };
    session.on({Change::search, Change::picture}, [this] { show_matches(); });
  }

 private:
  void choose_kind(const OpenTrace& trace) {
    const TraceInfo& info = trace.reader.info();
    const bool has_samples = std::ranges::any_of(info.types, [](const EventType& type) {
      return type.source == EventSource::software || type.source == EventSource::hardware;
    });
    const bool has_allocations = !find_memory_events(info, {}, {}).allocs.empty();
    ProfileKind kind = ProfileKind::on_cpu;
    if (!has_samples && trace.outline.has_switches) kind = ProfileKind::off_cpu;
    if (!has_samples && has_allocations) kind = ProfileKind::leaks;
    kinds_->setCurrentIndex(raw(kind));
  }

  void refresh() override {
    if (is_new_trace()) choose_kind(*session_.trace());
    const ProfileOptions options{.kind = static_cast<ProfileKind>(kinds_->currentIndex()),
                                 .grouping = by_task_->isChecked() ? Grouping::comm : Grouping::none};
    run([this, options, reverses = bottom_up_->isChecked(), trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      Replay replay(trace->reader, selection, trace->symbols);
      const auto profiler = make_profiler(replay, options);
      replay.on_progress(progress);
      replay.run();
      const auto profile = std::make_shared<Profile>(profiler->profile());
      if (reverses) profile->tree = profile->tree.reversed();
      for (Warning& warning : replay.warnings()) profile->warnings.push_back(std::move(warning));
      return [this, profile] {
        chart_->show_profile(profile);
        show_matches();
        profile->tree.total() > 0 ? show_content(profile->warnings)
                                  : show_message("No stacks of this kind were found.", profile->warnings);
      };
    });
  }

  void show_matches() {
    const std::string& search = session_.search();
    matches_->setText(search.empty()
                          ? QString()
                          : to_qt(fmt::format("{:.1f}% match the search", chart_->percent_matching(search))));
    chart_->viewport()->update();
  }

  void pick(FlameChart::Node node) {
    Focus focus{.title = std::string(chart_->name_of(node)), .notes = {chart_->weight_of(node)}};
    CallStack stack = chart_->path_of(node);
    if (bottom_up_->isChecked()) std::ranges::reverse(stack);
    if (!stack.empty()) focus.sections.push_back({.heading = "Stack", .stack = std::move(stack)});
    session_.set_focus(std::move(focus));
  }

  QComboBox* kinds_;
  QCheckBox *by_task_, *bottom_up_;
  QLabel* matches_;
  FlameChart* chart_;
};

}  // namespace

Panel* make_flame_panel(Session& session) { return new FlamePanel(session); }

}  // namespace kreel::gui
