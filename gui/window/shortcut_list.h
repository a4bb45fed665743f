#pragma once

class QMainWindow;

namespace kreel::gui {

// Opens a list of what the mouse does, and of the keys in the window's menus.
void show_shortcut_list(QMainWindow& window);

}  // namespace kreel::gui
