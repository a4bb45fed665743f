#include "gui/window/shortcut_list.h"

#include <QBoxLayout>
#include <QDialog>
#include <QMainWindow>
#include <QMenuBar>
#include <QTreeWidget>

#include "gui/panels/table_view.h"

namespace kreel::gui {
namespace {

constexpr std::pair<const char*, const char*> kGestures[] = {
    {"Wheel", "Zoom at the pointer"},
    {"Shift+wheel, or wheel on the labels", "Scroll the tracks"},
    {"Drag", "Pan and scroll"},
    {"Shift+drag, or drag in the ruler", "Select and measure a range"},
    {"Drag in the overview", "Move the view, or choose a new range to view"},
    {"Click", "Pick a span, call, request or event; open or close a group"},
    {"Up and Down, on the timeline", "Choose the current track"},
    {"Enter, on the timeline", "Pick its longest wait in view; open or close a group"},
    {"Drag the edge of the labels", "Widen them"},
    {"Ctrl+C, in a table", "Copy the row"},
    {"Double-click a label", "Pin or unpin its track"},
    {"Right-click a track", "Analyse only that CPU, thread, process or cgroup"},
    {"Double-click a function in a stack", "Search for it"}};

}  // namespace

void show_shortcut_list(QMainWindow& window) {
  auto* list = new QTreeWidget;
  list->setObjectName("shortcuts");
  style_as_table(*list);
  list->setHeaderLabels({"Input", "Action"});
  for (const auto& [input, what] : kGestures) new QTreeWidgetItem(list, {input, what});
  for (const QAction* title : window.menuBar()->actions()) {
    for (const QAction* action : title->menu()->actions()) {
      QStringList keys;
      for (const QKeySequence& key : action->shortcuts()) keys << key.toString(QKeySequence::NativeText);
      if (!keys.isEmpty()) new QTreeWidgetItem(list, {keys.join("  or  "), action->text().remove('&')});
    }
  }
  list->setColumnWidth(0, list->fontMetrics().averageCharWidth() * 38);
  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Shortcuts");
  auto* layout = new QVBoxLayout(dialog);
  layout->setContentsMargins({});
  layout->addWidget(list);
  dialog->resize(list->fontMetrics().averageCharWidth() * 104, 640);
  dialog->show();
}

}  // namespace kreel::gui
