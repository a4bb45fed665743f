// The light and dark palettes. Colours that must be told apart differ in lightness or along the blue-yellow
// axis, so that they stay distinct with the common kinds of colour blindness.
#pragma once

#include <QColor>
#include <array>

#include "analyzer/models/time/time_kind.h"
#include "analyzer/results/report.h"
#include "gui/look/analyzer_names.h"

namespace kreel::gui {

struct Theme {
  static const Theme& light();
  static const Theme& dark();

  // Sets the application's style and palette.
  void apply() const;

  // The same number always has the same colour.
  QColor series(uint64_t number) const;
  QColor of(Severity severity) const;
  // For a wait that holds a thread up.
  const QColor& of(TimeKind kind) const;
  // The heat map's colour for a `fraction` from 0 to 1.
  QColor heat(double fraction) const;

  bool is_dark = false;
  QColor window, base, stripe, line, text, faint, accent;
  std::array<QColor, 3> states;  // running, runnable, blocked
  QColor lock, storage, memory;  // blocked, for a known cause
  QColor asleep, load, hard_irq, soft_irq, hatch;
  QColor critical, warning;
  QColor kernel_frame, user_frame, match;
};

QColor mix(const QColor& from, const QColor& to, double fraction);
QColor translucent(QColor color, int alpha);
// Black or white, whichever is more readable on `color`.
QColor ink_on(const QColor& color);

}  // namespace kreel::gui
