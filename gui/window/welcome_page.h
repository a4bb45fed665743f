#pragma once

class QWidget;

namespace kreel::gui {

class FileActions;

// What the window shows without a trace: how to open one, and how to record one.
QWidget* make_welcome_page(FileActions& files);

}  // namespace kreel::gui
