#include "gui/panels/panel.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QStackedWidget>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/look/plain_text.h"

namespace kreel::gui {
namespace {

// Shows as much of a warning as fits on one line. The tooltip has the full text.
class WarningLine : public QLabel {
 public:
  explicit WarningLine(const Session& session) : session_(session) {}

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), session_.theme().base);
    painter.setPen(session_.theme().faint);
    draw_fitted(painter, rect().adjusted(8, 0, -6, 0), text());
  }

  const Session& session_;
};

}  // namespace

Panel::Panel(Session& session, const QString& title, std::initializer_list<Change> changes)
    : session_(session),
      worker_(session.add_worker(title.toStdString())),
      controls_(new QHBoxLayout),
      pages_(new QStackedWidget),
      message_(note_label()),
      warnings_(new WarningLine(session)) {
  setWindowTitle(title);
  message_->setObjectName("message");
  message_->setAlignment(Qt::AlignCenter);
  message_->setMargin(12);
  message_->setBackgroundRole(QPalette::Base);
  message_->setAutoFillBackground(true);
  message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  warnings_->setTextFormat(Qt::PlainText);
  warnings_->setMargin(2);
  warnings_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  warnings_->hide();
  pages_->addWidget(message_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(controls_);
  layout->addWidget(pages_, 1);
  layout->addWidget(warnings_);

  session.on({Change::trace}, [this] {
    if (!session_.is_reloaded()) {
      is_new_trace_ = true;
      show_message({});
    }
    invalidate();
  });
  session.on(changes, [this] { invalidate(); });
  session.on({Change::retry}, [this] {
    if (has_failed_) invalidate();
  });
}

void Panel::set_shown(bool is_shown) {
  is_shown_ = is_shown;
  refresh_if_due();
}

void Panel::invalidate() {
  worker_.abandon();
  is_stale_ = true;
  refresh_if_due();
}

void Panel::refresh_if_due() {
  if (!is_stale_ || !is_shown_ || !session_.trace()) return;
  is_stale_ = has_failed_ = false;
  refresh();
  is_new_trace_ = false;
}

QHBoxLayout& Panel::controls() {
  controls_->setContentsMargins(6, 2, 6, 3);
  controls_->setSpacing(6);
  return *controls_;
}

void Panel::set_content(QWidget* content, QWidget* main) {
  pages_->addWidget(content);
  main_ = main != nullptr ? main : content;
}

void Panel::take_keys() {
  const bool is_ready = pages_->currentIndex() == 1 || !pages_->isAncestorOf(main_);
  keys_were_on_ = is_ready ? nullptr : QApplication::focusWidget();
  if (is_ready) main_->setFocus();
}

void Panel::show_content(const Warnings& warnings) {
  pages_->setCurrentIndex(1);
  if (keys_were_on_ != nullptr && std::exchange(keys_were_on_, nullptr) == QApplication::focusWidget())
    main_->setFocus();
  show_warnings(warnings);
}

void Panel::show_warnings(Warnings own) {
  // Warnings about the whole trace are already in the window's banner.
  std::erase_if(own, [&](const Warning& warning) {
    const Warnings& in_banner =
        session_.survey() != nullptr ? session_.survey()->warnings : session_.trace()->outline.warnings;
    return warning.code == WarningCode::no_symbols ? !warns_of_symbols_
                                                   : std::ranges::count(in_banner, warning) > 0;
  });
  warnings_->setVisible(!own.empty());
  if (own.empty()) return;
  warnings_->setText(to_qt(format_count(own.size(), "warning") + ": " + own.front().text));
  warnings_->setToolTip(as_tooltip(to_qt_lines(join(texts_of(own), "\n\n"))));
}

void Panel::show_message(const QString& message, const Warnings& warnings) {
  message_->setText(message);
  pages_->setCurrentIndex(0);
  show_warnings(warnings);
}

void Panel::run(Worker::Work work) {
  if (pages_->currentIndex() == 0) show_message("Reading the trace…");
  worker_.start(std::move(work), [this](const std::string& why) {
    has_failed_ = true;
    show_message(to_qt_lines(why));
  });
}

}  // namespace kreel::gui
