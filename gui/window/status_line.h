#pragma once

#include "gui/session/session.h"

class QStatusBar;

namespace kreel::gui {

// A status bar that summarises the trace and shows long-running work, with a button to cancel it.
QStatusBar* make_status_line(Session& session);

}  // namespace kreel::gui
