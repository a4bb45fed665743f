// The fields, stacks and waker of whatever is picked, or else a summary of what is selected.
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QPainter>
#include <QPushButton>

#include "gui/look/fonts.h"
#include "gui/look/plain_text.h"
#include "gui/panels/panel.h"
#include "gui/panels/wrapped_item.h"

namespace kreel::gui {
namespace {

enum class LineKind : uint8_t { heading, field, prose, link, kernel_frame, user_frame };
constexpr int kLineKindRole = Qt::UserRole, kAsideRole = Qt::UserRole + 1;

bool is_wrapped(LineKind kind) { return kind == LineKind::prose || kind == LineKind::link; }

// Draws one line of the panel: its text, and a fainter field name or module name beside it.
class DetailLine : public WrappedItem {
 public:
  DetailLine(const Session& session, QListWidget* list) : WrappedItem(session, list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    if (is_wrapped(kind_of(index))) return {1, text_size(option, index, 2 * kMargin).height() + 4};
    return {1, option.fontMetrics.height() + (kind_of(index) == LineKind::heading ? 9 : 2)};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const LineKind kind = kind_of(index);
    const QString text = index.data().toString(), aside = index.data(kAsideRole).toString();
    QRect box = option.rect.adjusted(kMargin, 0, -kMargin, 0);
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
      painter->fillRect(option.rect, option.palette.highlight());
    painter->setPen(theme().faint);
    if (kind == LineKind::heading) {
      painter->setFont(emboldened(option.font));
      box.adjust(0, 5, 0, 0);
    } else if (kind == LineKind::field) {
      const int indent = std::min(box.width() * 2 / 5, 120);
      draw_fitted(*painter, QRect(box.topLeft(), QSize(indent - 6, box.height())), aside);
      box.adjust(indent, 0, 0, 0);
    } else if (!is_wrapped(kind)) {
      painter->fillRect(box.left(), box.top(), 3, box.height(),
                        kind == LineKind::kernel_frame ? theme().kernel_frame : theme().user_frame);
      box.adjust(9, 0, 0, 0);
      draw_fitted(*painter, box.adjusted(option.fontMetrics.horizontalAdvance(text) + 8, 0, 0, 0), aside,
                  Qt::AlignRight);
    }
    painter->setPen(kind == LineKind::link ? theme().accent : theme().text);
    is_wrapped(kind) ? painter->drawText(box.adjusted(0, 2, 0, 0), Qt::TextWordWrap, text)
                     : draw_fitted(*painter, box, text);
    painter->restore();
  }

 private:
  static constexpr int kMargin = 8;
  static LineKind kind_of(const QModelIndex& index) {
    return static_cast<LineKind>(index.data(kLineKindRole).toInt());
  }
};

class DetailsPanel final : public Panel {
 public:
  explicit DetailsPanel(Session& session)
      : Panel(session, "Details", {Change::summary}),
        title_(note_label()),
        lines_(new QListWidget),
        follow_(new QPushButton("Waker")),
        path_(new QPushButton("Critical path")),
        copy_(new QPushButton("Copy stack")) {
    title_->setObjectName("details_title");
    title_->setForegroundRole(QPalette::Text);
    title_->setContentsMargins(8, 6, 8, 2);
    title_->setFont(emboldened(title_->font()));
    lines_->setObjectName("details");
    lines_->setItemDelegate(new DetailLine(session, lines_));
    follow_->setObjectName("follow_waker");
    connect(follow_, &QPushButton::clicked, this, [this] { session_.follow_waker(); });
    path_->setObjectName("critical_path");
    follow_->setToolTip("Go to the task that ended this wait (B)");
    path_->setToolTip("Draw all that this thread waited for, across threads (C)");
    connect(path_, &QPushButton::clicked, this, [this] { session_.find_path(); });
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
      connect(lines_, signal, this, [this](const QListWidgetItem* item) {
        if (const auto link = links_.find(lines_->row(item)); link != links_.end())
          session_.inspect(link->second, Follow::show);
      });
    }
    session.on({Change::focus}, [this] { show_latest(false); });
    session.on({Change::selection}, [this] { show_latest(true); });
    connect(copy_, &QPushButton::clicked, this, [this] { copy_stack(); });
    connect(lines_, &QListWidget::itemDoubleClicked, this, [this](const QListWidgetItem* item) {
      if (item->data(kLineKindRole).toInt() >= raw(LineKind::kernel_frame))
        session_.set_search(item->text().toStdString());
    });

    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(8, 2, 8, 2);
    buttons->setSpacing(6);
    buttons->addWidget(follow_);
    buttons->addWidget(path_);
    buttons->addWidget(copy_);
    buttons->addStretch();
    auto* content = new QWidget;
    content->setBackgroundRole(QPalette::Base);
    content->setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(content);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(title_);
    layout->addWidget(lines_, 1);
    layout->addLayout(buttons);
    set_content(content, lines_);
  }

 private:
  void show_latest(bool is_selection) {
    prefers_selection_ = is_selection;
    invalidate();
  }

  void refresh() override {
    const bool is_of_selection =
        session_.selection() != Selection{} && (prefers_selection_ || !session_.focus());
    if (is_of_selection) {
      session_.want_summary();
      if (session_.summary() == nullptr) return show_message("Reading the trace…");
      show_focus(focus_on(*session_.summary(), session_.origin()));
    } else if (session_.focus()) {
      show_focus(*session_.focus());
    } else {
      return show_message(
          "Click anything to see its details, or hold Shift and drag to see where the time went.");
    }
    const bool is_of_thread = !is_of_selection && session_.can_follow_waker();
    follow_->setVisible(is_of_thread);
    path_->setVisible(is_of_thread);
    copy_->setVisible(!shown_.stack().empty());
    show_content();
  }

  void show_focus(Focus focus) {
    shown_ = std::move(focus);
    lines_->clear();
    links_.clear();
    title_->setText(to_qt(shown_.title));
    for (const std::string& note : shown_.notes) add(LineKind::prose, note);
    for (const Focus::Section& section : shown_.sections) {
      add(LineKind::heading, section.heading);
      for (size_t i = 0; const auto& [name, value] : section.fields) {
        const auto link = section.links.find(i++);
        if (link != section.links.end()) links_[lines_->count()] = link->second;
        add(link != section.links.end() ? LineKind::link
            : name.empty()              ? LineKind::prose
                                        : LineKind::field,
            value, name);
      }
      for (const NamedFrame& frame : section.stack) {
        const LineKind kind = frame.in_kernel ? LineKind::kernel_frame : LineKind::user_frame;
        add(kind, frame.name, frame.has_symbol && frame.module != "kernel" ? frame.module : "")
            ->setToolTip(as_tooltip(to_qt(describe(frame))));
      }
    }
  }

  QListWidgetItem* add(LineKind kind, std::string_view text, std::string_view aside = {}) {
    auto* item = new QListWidgetItem(to_qt(text), lines_);
    item->setData(kLineKindRole, static_cast<int>(kind));
    item->setData(kAsideRole, to_qt(aside));
    if (!is_wrapped(kind)) item->setToolTip(as_tooltip(item->text()));
    return item;
  }

  // Copies the stack that contains the current line, or else the first stack.
  void copy_stack() const {
    const Focus& focus = shown_;
    size_t headings = 0;
    for (int i = 0; i <= lines_->currentRow(); ++i)
      headings += lines_->item(i)->data(kLineKindRole).toInt() == raw(LineKind::heading);
    const bool is_in_stack = headings > 0 && !focus.sections[headings - 1].stack.empty();
    QGuiApplication::clipboard()->setText(
        to_qt_lines(stack_lines(is_in_stack ? focus.sections[headings - 1].stack : focus.stack())));
  }

  QLabel* title_;
  QListWidget* lines_;
  QPushButton *follow_, *path_, *copy_;
  Focus shown_;
  std::map<int, timeline::Spot> links_;  // by line
  bool prefers_selection_ = false;       // it has changed since the focus did
};

}  // namespace

Panel* make_details_panel(Session& session) { return new DetailsPanel(session); }

}  // namespace kreel::gui
