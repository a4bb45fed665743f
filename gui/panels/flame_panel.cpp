// Where the selection's time or memory went, by stack.
#include <fmt/core.h>

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "analyzer/models/scheduler/sched_events.h"
#include "gui/look/plain_text.h"
#include "gui/panels/flame_chart.h"
#include "gui/panels/function_tables.h"
#include "gui/panels/panel.h"

namespace kreel::gui {
namespace {

constexpr std::array kProfileKinds{
    std::pair(ProfileKind::on_cpu, "On a CPU"), std::pair(ProfileKind::off_cpu, "Off a CPU"),
    std::pair(ProfileKind::wall, "On and off a CPU"), std::pair(ProfileKind::leaks, "Leaked bytes")};

// CPU samples go missing, above all in a virtual machine. The tracks show the scheduler's time, and so must
// this.
ProfileKind refined(ProfileKind kind, const TraceInfo& info) {
  const EventType* samples = find_cpu_samples(info);
  const bool can_scale =
      SchedEvents(info).switches_on_all_cpus && samples != nullptr && sampling_period_of(*samples);
  return kind == ProfileKind::on_cpu && can_scale ? ProfileKind::running : kind;
}

class FlamePanel final : public Panel {
 public:
  explicit FlamePanel(Session& session)
      : Panel(session, "Flame graph", {Change::selection}),
        kinds_(new QComboBox),
        by_task_(new QCheckBox("By task")),
        bottom_up_(new QCheckBox("Bottom-up")),
        matches_(plain_label()),
        chart_(new FlameChart(session)),
        functions_(new FunctionTables) {
    warns_of_symbols_ = true;
    for (const auto& [kind, title] : kProfileKinds) kinds_->addItem(title);
    by_task_->setChecked(true);
    bottom_up_->setObjectName("flame_bottom_up");
    for (QWidget* control : std::initializer_list<QWidget*>{kinds_, by_task_, bottom_up_})
      controls().addWidget(control);
    controls().addStretch();
    controls().addWidget(matches_);
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(chart_);
    splitter->addWidget(functions_);
    splitter->setSizes({460, 540});
    set_content(splitter, functions_->widget(0));
    functions_->on_pick = [this](const std::string& name) { chart_->mark(name); };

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
    kinds_->setCurrentIndex(static_cast<int>(
        std::ranges::find(kProfileKinds, kind, [](auto one) { return one.first; }) - kProfileKinds.begin()));
  }

  void refresh() override {
    if (is_new_trace()) choose_kind(*session_.trace());
    const ProfileOptions options{
        .kind = refined(kProfileKinds[static_cast<size_t>(kinds_->currentIndex())].first,
                        session_.trace()->reader.info()),
        .grouping = by_task_->isChecked() ? Grouping::comm : Grouping::none};
    run([this, options, reverses = bottom_up_->isChecked(), trace = session_.trace(),
         selection = session_.selection()](const timeline::Progress& progress) {
      Replay replay(trace->reader, selection, trace->symbols);
      const auto profiler = make_profiler(replay, options);
      replay.on_progress(progress);
      replay.run();
      const auto profile = std::make_shared<Profile>(profiler->profile());
      for (Warning& warning : replay.warnings()) profile->warnings.push_back(std::move(warning));
      const auto drawn = reverses ? std::make_shared<Profile>(*profile) : profile;
      if (reverses) drawn->tree = drawn->tree.reversed();
      return [this, profile, drawn] {
        chart_->show_profile(drawn);
        functions_->show_profile(profile);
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
    if (!stack.empty()) functions_->show_neighbours(stack.front().name, stack.front().module);
    if (bottom_up_->isChecked()) std::ranges::reverse(stack);
    if (!stack.empty()) focus.sections.push_back({.heading = "Stack", .stack = std::move(stack)});
    session_.set_focus(std::move(focus));
  }

  QComboBox* kinds_;
  QCheckBox *by_task_, *bottom_up_;
  QLabel* matches_;
  FlameChart* chart_;
  FunctionTables* functions_;
};

}  // namespace

Panel* make_flame_panel(Session& session) { return new FlamePanel(session); }

}  // namespace kreel::gui
