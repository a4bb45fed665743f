#include "gui/look/plain_text.h"

#include <QLabel>
#include <QPainter>

#include "format/base/printable.h"

namespace kreel::gui {

QString to_qt(std::string_view text) { return QString::fromStdString(printable(text)); }

QString to_qt_lines(std::string_view text) { return QString::fromStdString(printable_lines(text)); }

QLabel* plain_label(const QString& text) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel* faint_label(const QString& text) {
  QLabel* label = plain_label(text);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

QLabel* note_label() {
  QLabel* label = faint_label();
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // A long word must not widen the window.
  label->setMinimumWidth(1);
  return label;
}

QString as_tooltip(const QString& text) {
  constexpr qsizetype kOneLine = 100, kLongest = 2000;
  if (text.isEmpty()) return {};
  const bool wraps =
      std::ranges::any_of(text.split('\n'), [](const QString& line) { return line.size() > kOneLine; });
  return QString("<p style='white-space:%1'>%2</p>")
      .arg(wraps ? "pre-wrap" : "pre", text.left(kLongest).toHtmlEscaped());
}

QString as_caption(QString text) { return text.replace('&', "&&"); }

void draw_fitted(QPainter& painter, const QRectF& box, const QString& text, Qt::Alignment alignment) {
  const QString fitted =
      painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(box.width()));
  if (fitted.size() > 2 || fitted == text)
    painter.drawText(box, (alignment | Qt::AlignVCenter).toInt() | Qt::TextSingleLine, fitted);
}

}  // namespace kreel::gui
