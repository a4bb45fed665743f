#pragma once

class QMainWindow;

namespace kreel::gui {

// Opens a dialog that lists the mouse gestures and the keyboard shortcuts of the window's menus.
void show_shortcut_list(QMainWindow& window);

}  // namespace kreel::gui
