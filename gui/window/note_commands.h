// What the user can do with notes.
#pragma once

#include "gui/session/session.h"

class QWidget;

namespace kreel::gui {

// Asks for a text. It changes the note in focus, or else adds one for the selection, the focus or the middle
// of the view.
void write_note(Session& session, QWidget& window);
void delete_note(Session& session);
// Goes round to the first after the last.
void go_to_next_note(Session& session);
// Asks, if some notes have not been saved.
bool may_discard_notes(const Session& session, QWidget& window);

}  // namespace kreel::gui
