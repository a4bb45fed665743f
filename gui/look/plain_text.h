// A trace's text is a stranger's, and Qt takes anything that looks like HTML as such. All text reaches a
// widget through these.
#pragma once

#include <QString>
#include <string_view>

class QLabel;
class QPainter;
class QRectF;
class QWidget;

namespace kreel::gui {

// On one line, and valid.
QString to_qt(std::string_view text);
// The same, but line feeds stay.
QString to_qt_lines(std::string_view text);

// A label that never reads markup.
QLabel* plain_label(const QString& text = {}, QWidget* parent = nullptr);
// The same in a fainter colour, wrapping its words.
QLabel* note_label(QWidget* parent = nullptr);
// For a tooltip, which always may be markup. Empty stays empty.
QString as_tooltip(const QString& text);
// For a button or a menu, where "&" marks a shortcut.
QString as_caption(QString text);

// Centred vertically, and shortened to fit.
void draw_fitted(QPainter& painter, const QRectF& box, const QString& text,
                 Qt::Alignment alignment = Qt::AlignLeft);

}  // namespace kreel::gui
