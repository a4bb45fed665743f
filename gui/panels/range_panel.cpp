// What `kreel why` says of the selection, and who used the CPUs in it. It compares both with the range that
// is held.
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QTabBar>

#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"
#include "gui/session/words.h"

namespace kreel::gui {
namespace {

// The first tabs are tables of `why`, and the others follow CpuUser.
constexpr std::array kWhyTables{"causes", "tasks", "chain"};
constexpr std::array kRangeTabs{"Why",           "Who lost most",  "Chain of wakers",
                                "CPU by cgroup", "CPU by process", "CPU by thread"};

class RangePanel final : public Panel {
 public:
  explicit RangePanel(Session& session)
      : Panel(session, "Range", {Change::selection, Change::summary}),
        tabs_(new QTabBar),
        about_(faint_label()),
        hold_(new QPushButton),
        table_(new TableView) {
    for (const char* title : kRangeTabs) tabs_->addTab(title);
    tabs_->setObjectName("range_table");
    tabs_->setFocusPolicy(Qt::StrongFocus);
    table_->setObjectName("range");
    hold_->setObjectName("hold");
    hold_->setToolTip("Keep this range, to compare others with it (K)");
    about_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    about_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    controls().addWidget(tabs_);
    controls().addWidget(about_, 1);
    controls().addWidget(hold_);
    set_content(table_, tabs_);

    connect(tabs_, &QTabBar::currentChanged, this, [this] { invalidate(); });
    connect(hold_, &QPushButton::clicked, this, [this] { session_.hold_selection(); });
    table_->on_pick = [this](size_t row) {
      Focus focus = focus_on(table_->table(), row, session_.origin());
      // In these tables, time_ns is an amount of time and not a moment.
      focus.range = focus.place.is_thread() ? std::optional(session_.selected_range()) : std::nullopt;
      focus.is_about_task = true;
      session_.set_focus(std::move(focus), Follow::reveal);
    };
  }

 private:
  void refresh() override {
    session_.want_summary();
    hold_->setText(session_.held() == session_.selection() ? "Let go" : "Hold");
    const timeline::RangeSummary* summary = session_.summary();
    const timeline::RangeSummary* held =
        session_.held() != session_.selection() ? session_.held_summary() : nullptr;
    if (summary == nullptr) {
      about_->clear();
      return show_message("Reading the trace…");
    }
    const Time origin = session_.origin();
    about_->setText(
        to_qt(range_words(summary->window, origin) +
              (held != nullptr ? ", against the held " + range_words(held->window, origin) : "")));
    const auto tab = static_cast<size_t>(tabs_->currentIndex());
    const bool is_why = tab < kWhyTables.size();
    table_->show_table(
        is_why ? why_table(*summary, kWhyTables[tab], held)
               : cpu_use_table(*summary, static_cast<timeline::CpuUser>(tab - kWhyTables.size()), held),
        origin);
    if (!table_->table().rows.empty()) return show_content(summary->why.warnings);
    show_message(
        is_why && !summary->lack.empty() ? to_qt(summary->lack) : "This table has no rows for the selection.",
        summary->why.warnings);
  }

  QTabBar* tabs_;
  QLabel* about_;
  QPushButton* hold_;
  TableView* table_;
};

}  // namespace

Panel* make_range_panel(Session& session) { return new RangePanel(session); }

}  // namespace kreel::gui
