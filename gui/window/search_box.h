#pragma once

#include "gui/session/session.h"

class QLineEdit;
class QToolBar;
class QWidget;

namespace kreel::gui {

// Adds the field for the search and the count of its matches. After Enter, `next` gets the keyboard.
QLineEdit* add_search_box(Session& session, QToolBar& tools, QWidget& next);

}  // namespace kreel::gui
