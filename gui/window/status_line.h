#pragma once

#include "gui/session/session.h"

class QStatusBar;

namespace kreel::gui {

// Says what the trace is, and shows work that lasts, with a button to cancel it.
QStatusBar* make_status_line(Session& session);

}  // namespace kreel::gui
