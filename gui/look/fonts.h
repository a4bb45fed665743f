#pragma once

#include <QFont>
#include <QFontDatabase>

namespace kreel::gui {

inline QFont emboldened(QFont font) {
  font.setBold(true);
  return font;
}

// The desktop's fixed-width font, at the size of `like`.
inline QFont fixed_font(const QFont& like) {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(like.pointSizeF());
  return font;
}

}  // namespace kreel::gui
