// Text from a trace is untrusted, and Qt renders anything that looks like HTML. All text must therefore reach
// a widget through these functions.
#pragma once

#include <QString>
#include <string_view>

class QLabel;
class QPainter;
class QRectF;

namespace kreel::gui {

// Escapes control characters, line feeds and invalid UTF-8.
QString to_qt(std::string_view text);
// The same, but line feeds stay.
QString to_qt_lines(std::string_view text);

// A label that never interprets markup.
QLabel* plain_label(const QString& text = {});
// The same in a fainter colour.
QLabel* faint_label(const QString& text = {});
// A faint label with word wrap, whose text can be selected.
QLabel* note_label();
// Escapes text for a tooltip, where markup cannot be turned off. Empty text stays empty.
QString as_tooltip(const QString& text);
// Escapes "&", which marks a shortcut in a button or a menu.
QString as_caption(QString text);

// Draws one line of text, centred vertically and elided to fit the box.
void draw_fitted(QPainter& painter, const QRectF& box, const QString& text,
                 Qt::Alignment alignment = Qt::AlignLeft);

}  // namespace kreel::gui
