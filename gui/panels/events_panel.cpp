// The table of all events. Only one page is loaded at a time, but the scroll bar covers the whole trace.
#include <QAbstractTableModel>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QScrollBar>

#include "analyzer/timeline/thread_table.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/table_view.h"

namespace kreel::gui {
namespace {

using timeline::EventPage;
using timeline::EventRow;

constexpr size_t kRowsBefore = 200, kRowsAfter = 400;
// The next page is loaded when the view comes within this many rows of either end of the page.
constexpr int kRowsToSpare = 60;
constexpr int kScrollSteps = 1'000'000;

constexpr std::array kEventTitles{"Time (s)", "CPU", "Task", "Event", "Fields"};

// One page of events, as the rows of a table.
class EventModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void load(EventPage loaded, Time origin) {
    beginResetModel();
    page = std::move(loaded);
    origin_ = origin;
    endResetModel();
  }

  const EventRow& row(int number) const { return page.rows[static_cast<size_t>(number)]; }

  // The row of `event`, or -1 if it is not in the page.
  int find(const EventRow& event) const {
    const auto found =
        std::ranges::find_if(page.rows, [&](const EventRow& other) { return other.is_same(event); });
    return found != page.rows.end() ? static_cast<int>(found - page.rows.begin()) : -1;
  }

  int rowCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : static_cast<int>(page.rows.size());
  }

  int columnCount(const QModelIndex& /*parent*/) const override { return kEventTitles.size(); }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return headerData(index.column(), Qt::Horizontal, role);
    if (role == Qt::ToolTipRole && index.column() >= 2)
      return as_tooltip(data(index, Qt::DisplayRole).toString());
    if (role != Qt::DisplayRole) return {};
    const EventRow& event = row(index.row());
    switch (index.column()) {
      case 0:
        return to_qt(format_seconds(elapsed(origin_, event.time)));
      case 1:
        return event.cpu != Cpu::none ? QString::number(raw(event.cpu)) : QString();
      case 2:
        return to_qt(timeline::task_label(event.task));
      case 3:
        return to_qt(event.type->name);
      default:
        // A CPU sample's fields are only numbers, so show the function that it hit first.
        return to_qt(event.type->source != EventSource::tracepoint && !event.stack->empty()
                         ? "in " + event.stack->front().name + "   " + event.text
                         : event.text);
    }
  }

  QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
    if (role == Qt::TextAlignmentRole)
      return (Qt::AlignVCenter | (section == 0   ? Qt::AlignRight
                                  : section == 1 ? Qt::AlignHCenter
                                                 : Qt::AlignLeft))
          .toInt();
    return role == Qt::DisplayRole ? kEventTitles[static_cast<size_t>(section)] : QVariant();
  }

  EventPage page;

 private:
  Time origin_{};
};

class EventsPanel final : public Panel {
 public:
  explicit EventsPanel(Session& session)
      : Panel(session, "Events", {Change::selection, Change::search}),
        model_(new EventModel(this)),
        table_(new QTreeView),
        bar_(new QScrollBar(Qt::Vertical)) {
    table_->setObjectName("events");
    style_as_table(*table_);
    table_->setModel(model_);
    table_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->installEventFilter(this);
    for (int i = 0; const int characters : {14, 6, 22, 25})
      table_->setColumnWidth(i++, characters * fontMetrics().horizontalAdvance('0'));
    bar_->setObjectName("events_position");
    bar_->setRange(0, kScrollSteps);
    bar_->setPageStep(kScrollSteps / 50);
    auto* content = new QWidget;
    auto* layout = new QHBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(table_);
    layout->addWidget(bar_);
    set_content(content, table_);

    on_row_picked(*table_, [this](const QModelIndex& index) {
      if (!is_placing_)
        session_.set_focus(focus_on(timeline::inspection_of(model_->row(index.row())), session_.origin()),
                           Follow::show);
    });
    connect(table_->verticalScrollBar(), &QScrollBar::valueChanged, this, [this] { on_scrolled(); });
    connect(bar_, &QScrollBar::actionTriggered, this,
            [this] { go_to_fraction(static_cast<double>(bar_->sliderPosition()) / kScrollSteps); });
    session.on({Change::trace}, [this] { model_->load({}, {}); });
    session.on({Change::view}, [this] { follow_view(); });
    session.on({Change::focus}, [this] { follow_focus(); });
  }

 private:
  const EventRow* focused_event() const {
    const auto& focus = session_.focus();
    return focus && focus->inspection && focus->inspection->event ? &*focus->inspection->event : nullptr;
  }
  std::optional<Time> focused_time() const {
    if (const EventRow* event = focused_event()) return event->time;
    const auto& focus = session_.focus();
    return focus && focus->range ? std::optional(focus->range->begin) : std::nullopt;
  }
  int top_row() const { return std::min(table_->verticalScrollBar()->value(), model_->rowCount() - 1); }

  void refresh() override {
    const auto time = focused_time();
    load(time && session_.view().contains(*time) ? *time : session_.view().begin);
  }

  void follow_view() {
    const auto time = focused_time();
    if (!time || !session_.view().contains(*time)) invalidate();
  }

  void follow_focus() {
    const EventRow* event = focused_event();
    if (event != nullptr && model_->find(*event) >= 0) return mark_focus(true);
    mark_focus(false);
    if (focused_time()) invalidate();
  }

  void mark_focus(bool scrolls) {
    const bool was_placing = std::exchange(is_placing_, true);
    const EventRow* event = focused_event();
    const QModelIndex index = model_->index(event != nullptr ? model_->find(*event) : -1, 0);
    table_->setAutoScroll(scrolls);
    table_->setCurrentIndex(index);
    table_->setAutoScroll(true);
    is_placing_ = was_placing;
    place_bar();
  }

  // With `keeps_place`, the rows on the screen stay where they are.
  void load(Time time, bool keeps_place = false) {
    run([=, this, trace = session_.trace(), query = session_.query()](const timeline::Progress& progress) {
      return [=, this, page = read_events(trace->reader, query, time, kRowsBefore, kRowsAfter, progress)] {
        show_page(page, keeps_place);
      };
    });
  }

  void show_page(const EventPage& page, bool keeps_place) {
    const std::optional<EventRow> top =
        keeps_place && top_row() >= 0 ? std::optional(model_->row(top_row())) : std::nullopt;
    is_placing_ = true;
    model_->load(page, session_.origin());
    page.rows.empty() ? show_message("No event matches.") : show_content();
    const int kept = top ? model_->find(*top) : -1;
    table_->scrollTo(
        model_->index(kept >= 0 ? kept : std::min(static_cast<int>(page.anchor), model_->rowCount() - 1), 0),
        QAbstractItemView::PositionAtTop);
    mark_focus(false);
    is_placing_ = false;
  }

  void on_scrolled() {
    if (is_placing_ || top_row() < 0) return;
    place_bar();
    const int below = table_->verticalScrollBar()->maximum() - top_row();
    const bool needs_more = (top_row() < kRowsToSpare && model_->page.has_earlier) ||
                            (below < kRowsToSpare && model_->page.has_later);
    if (needs_more && !is_running()) load(model_->row(top_row()).time, true);
  }

  // The estimated numbers of events before the selected range and within it.
  std::pair<double, double> extent() const {
    const TimeRange range = session_.selection().range;
    return {session_.density().before(range.begin), session_.density().within(range)};
  }
  bool holds_all() const { return !model_->page.has_earlier && !model_->page.has_later; }

  void place_bar() {
    if (bar_->isSliderDown() || top_row() < 0) return;
    const auto [before, within] = extent();
    const int last = table_->verticalScrollBar()->maximum();
    const double fraction = holds_all() ? static_cast<double>(top_row()) / std::max(last, 1)
                                        : (session_.density().before(model_->row(top_row()).time) - before) /
                                              std::max(within, 1.0);
    bar_->setValue(qRound(std::clamp(fraction, 0.0, 1.0) * kScrollSteps));
  }

  void go_to_fraction(double fraction) {
    QScrollBar* rows = table_->verticalScrollBar();
    if (holds_all()) return rows->setValue(qRound(fraction * rows->maximum()));
    const auto [before, within] = extent();
    load(fraction >= 1 ? kEndOfTime : session_.density().time_after(before + within * fraction));
  }

  bool eventFilter(QObject* /*table*/, QEvent* event) override {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Home && key != Qt::Key_End) return false;
    go_to_fraction(key == Qt::Key_End ? 1 : 0);
    return true;
  }

  EventModel* model_;
  QTreeView* table_;
  QScrollBar* bar_;
  bool is_placing_ = false;  // true while this code, not the user, moves the table
};

}  // namespace

Panel* make_events_panel(Session& session) { return new EventsPanel(session); }

}  // namespace kreel::gui
