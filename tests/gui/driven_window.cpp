#include "driven_window.h"

#include <QtTest/qtest_gui.h>
#include <QtTest/qtest_widgets.h>

#include <QApplication>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QTabBar>
#include <QTextDocumentFragment>
#include <QTimer>
#include <QToolTip>

#include "format/base/strings.h"

namespace kreel::gui {
namespace {

// Made when first needed, so that listing the tests needs no Qt.
void start_qt() {
  static char name[] = "gui_test";
  static char* words[] = {name, nullptr};
  static int count = 1;
  if (qApp != nullptr) return;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.startsWith("This plugin does not support"))
      std::fprintf(stderr, "%s\n", qPrintable(message));
  });
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  new QApplication(count, words);
}

}  // namespace

std::string guest_trace(const std::string& scenario) {
  return test::source_path("testdata/6.1/" + scenario + "/trace.kreel");
}

std::string planted(const std::string& scenario, const std::string& key) {
  const std::string truth = test::read_file(test::source_path("testdata/6.1/" + scenario + "/truth"));
  for (const std::string_view line : split(truth, '\n')) {
    if (line.starts_with(key + "=")) return std::string(line.substr(key.size() + 1));
  }
  throw std::runtime_error(scenario + " has no fact " + key);
}

DrivenWindow::DrivenWindow()
    : settings(QString::fromStdString(folder / "settings.ini"), QSettings::IniFormat) {
  // File dialogs keep settings of their own.
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, QString::fromStdString(folder.path()));
  start_qt();
  restart();
}

void DrivenWindow::restart() {
  if (window) window->close();
  window.reset();
  session = std::make_unique<Session>();
  window = std::make_unique<MainWindow>(*session, &settings);
  window->resize(1366, 768);
  window->show();
  window->activateWindow();
  EXPECT_TRUE(QTest::qWaitForWindowActive(window.get(), 60'000));
}

void DrivenWindow::open(const std::string& path) {
  session->open(path);
  window->settle();
}

void DrivenWindow::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QTest::keyClick(QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : window.get(), key,
                  modifiers);
  window->settle();
}

void DrivenWindow::type(const QString& text) {
  QTest::keyClicks(QApplication::focusWidget(), text);
  press(Qt::Key_Return);
}

void DrivenWindow::click(QWidget* widget, QPoint point) {
  QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {}, widget->mapTo(window.get(), point));
  window->settle();
}

void DrivenWindow::click_row(const char* list, int row) {
  auto* view = find<QAbstractItemView>(list);
  view->scrollTo(view->model()->index(row, 0));
  const QRect box = view->visualRect(view->model()->index(row, 0));
  click(view->viewport(), {box.left() + 30, box.center().y()});
}

void DrivenWindow::drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
  const auto in_window = [&](QPoint point) { return timeline().mapTo(window.get(), point); };
  QTest::mousePress(window->windowHandle(), Qt::LeftButton, modifiers, in_window(from));
  for (const QPoint point : {(from + to) / 2, to}) QTest::mouseMove(window->windowHandle(), in_window(point));
  QTest::mouseRelease(window->windowHandle(), Qt::LeftButton, modifiers, in_window(to));
  window->settle();
}

void DrivenWindow::turn_wheel(QPoint point, int notches) {
  QWheelEvent event(point, timeline().mapToGlobal(point), {}, {0, 120 * notches}, Qt::NoButton,
                    Qt::NoModifier, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&timeline(), &event);
  window->settle();
}

void DrivenWindow::choose_file(const std::string& path) {
  auto* dialog = window->findChild<QFileDialog*>();
  ASSERT_NE(dialog, nullptr);
  QWidget* name = dialog->findChild<QWidget*>("fileNameEdit");
  name->setProperty("text", QString::fromStdString(path));
  QTest::keyClick(name, Qt::Key_Return);
  reactivate();
}

void DrivenWindow::answer_dialog(const QString& text) {
  auto* dialog = window->findChild<QInputDialog*>();
  ASSERT_NE(dialog, nullptr);
  auto* line = dialog->findChild<QLineEdit*>();
  QTest::keyClicks(line, text);
  QTest::keyClick(line, Qt::Key_Return);
  reactivate();
}

void DrivenWindow::answer_question_later(const QString& button) {
  auto* timer = new QTimer(window.get());
  QObject::connect(timer, &QTimer::timeout, timer, [this, timer, button] {
    const auto* box = window->findChild<QMessageBox*>();
    if (box == nullptr) return;
    timer->stop();
    const QList<QAbstractButton*> buttons = box->buttons();
    const auto found = std::ranges::find_if(
        buttons, [&](const QAbstractButton* one) { return one->text().endsWith(button); });
    EXPECT_NE(found, buttons.end());
    QTest::keyClick(found != buttons.end() ? *found : buttons.front(), Qt::Key_Space);
  });
  timer->start(10);
}

void DrivenWindow::click_dock_tab(const QString& title) {
  for (QTabBar* bar : window->findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
    for (int tab = 0; tab < bar->count(); ++tab) {
      if (bar->isVisible() && bar->tabText(tab) == title) return click(bar, bar->tabRect(tab).center());
    }
  }
  FAIL() << "no tab is titled " << title.toStdString();
}

void DrivenWindow::click_menu(const QString& menu, const QString& item) {
  const auto titled = [](const QWidget& parent, const QString& text) {
    const QList<QAction*> actions = parent.actions();
    const auto found = std::ranges::find(actions, text, &QAction::text);
    return found != actions.end() ? *found
                                  : throw std::runtime_error("no item is titled " + text.toStdString());
  };
  QMenuBar* bar = window->menuBar();
  QAction* heading = titled(*bar, menu);
  QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(heading).center());
  QTest::mouseClick(heading->menu(), Qt::LeftButton, {},
                    heading->menu()->actionGeometry(titled(*heading->menu(), item)).center());
  window->settle();
}

void DrivenWindow::go_down_to(const char* list, const std::string& text) {
  const auto* view = find<QAbstractItemView>(list);
  ASSERT_EQ(QApplication::focusWidget(), view);
  const int row = row_with(list, text);
  for (int presses = 0; view->currentIndex().row() != row; ++presses) {
    ASSERT_LE(presses, row);
    press(Qt::Key_Down);
  }
}

void DrivenWindow::reactivate() {
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  window->activateWindow();
  EXPECT_TRUE(QTest::qWaitForWindowActive(window.get(), 60'000));
  window->settle();
}

QPoint DrivenWindow::point_on(const std::string& label, Time time) const {
  const Scene scene = timeline().scene();
  for (const PlacedRow& placed : scene.rows) {
    if (placed.row->label == label)
      return {static_cast<int>(scene.x_of(time)), placed.top + placed.height * 2 / 5};
  }
  throw std::runtime_error("no row on the screen is labelled " + label);
}

std::vector<std::string> DrivenWindow::row_labels() const {
  std::vector<std::string> labels;
  for (const PlacedRow& placed : timeline().scene().rows) labels.push_back(placed.row->label);
  return labels;
}

std::vector<std::string> DrivenWindow::column_of(const char* list, int column) const {
  const QAbstractItemModel& model = *find<QAbstractItemView>(list)->model();
  std::vector<std::string> texts;
  for (int row = 0; row < model.rowCount(); ++row)
    texts.push_back(model.index(row, column).data().toString().toStdString());
  return texts;
}

int DrivenWindow::row_with(const char* list, const std::string& text) const {
  const std::vector<std::string> rows = column_of(list);
  const auto found =
      std::ranges::find_if(rows, [&](const std::string& row) { return row.find(text) != std::string::npos; });
  if (found == rows.end()) throw std::runtime_error("no row has " + text + " among: " + join(rows, " | "));
  return static_cast<int>(found - rows.begin());
}

std::string DrivenWindow::title() const { return find<QLabel>("details_title")->text().toStdString(); }

std::string DrivenWindow::visible_text() const {
  std::string text;
  for (const QLabel* label : window->findChildren<QLabel*>()) {
    if (!label->visibleRegion().isEmpty()) text += label->text().toStdString() + "\n";
  }
  return text;
}

std::string DrivenWindow::tooltip_at(QWidget* widget, QPoint point) {
  QHelpEvent event(QEvent::ToolTip, point, widget->mapToGlobal(point));
  QApplication::sendEvent(widget, &event);
  const QString text = QToolTip::text();
  return (Qt::mightBeRichText(text) ? QTextDocumentFragment::fromHtml(text).toPlainText() : text)
      .toStdString();
}

}  // namespace kreel::gui
