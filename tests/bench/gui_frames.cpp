// Opens a trace in the real window, pans and zooms by a script, and prints a "NAME VALUE" line for each
// figure.
#include <fmt/core.h>

#include <QApplication>
#include <QMouseEvent>
#include <QScrollBar>
#include <ctime>
#include <fstream>
#include <thread>

#include "format/base/error.h"
#include "format/base/program.h"
#include "gui/timeline/timeline_view.h"
#include "gui/window/main_window.h"

namespace kreel::gui {
namespace {

// Time as it passes, and as this thread has used it. On a busy machine only the second is steady.
class Stopwatch {
 public:
  double elapsed_ms() const { return read(CLOCK_MONOTONIC) - wall_; }
  double used_ms() const { return read(CLOCK_THREAD_CPUTIME_ID) - cpu_; }

  static double read(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
  }

 private:
  double wall_ = read(CLOCK_MONOTONIC), cpu_ = read(CLOCK_THREAD_CPUTIME_ID);
};

double own_figure(const char* file, std::string_view key) {
  std::ifstream text(file);
  double value = 0;
  for (std::string word; text >> word;) {
    if (word == key && text >> value) return value;
  }
  throw Error(fmt::format("{} has no {}", file, key));
}

double bytes_read() { return own_figure("/proc/self/io", "rchar:"); }

void report(std::string_view name, double value) { fmt::print("{} {:.2f}\n", name, value); }

class Script {
 public:
  Script(MainWindow& window, Session& session, TimelineView& view)
      : window_(window), session_(session), view_(view) {}

  // From the whole trace down to a millisecond, across it, and out again.
  void dive(QPoint pointer) {
    constexpr Duration kDeepest = std::chrono::milliseconds(1);
    constexpr int kDragFrames = 40, kDragPixels = 12;
    while (timeline::length(session_.view()) > kDeepest) turn_wheel(pointer, 60);
    const Stopwatch waiting;
    window_.settle();
    sharp_ms = std::max(sharp_ms, waiting.elapsed_ms());
    send(QEvent::MouseButtonPress, pointer);
    for (int i = 1; i <= kDragFrames; ++i) send(QEvent::MouseMove, pointer - QPoint(i * kDragPixels, 0));
    send(QEvent::MouseButtonRelease, pointer);
    while (session_.view() != session_.bounds()) turn_wheel(pointer, -60);
  }

  std::vector<double> elapsed, used;
  double sharp_ms = 0;

 private:
  void turn_wheel(QPoint pointer, int turn) {
    QWheelEvent event(pointer, view_.mapToGlobal(pointer), {}, {0, turn}, Qt::NoButton, Qt::NoModifier,
                      Qt::NoScrollPhase, false);
    frame(event);
  }

  void send(QEvent::Type type, QPoint pointer) {
    QMouseEvent event(type, pointer, view_.mapToGlobal(pointer), Qt::LeftButton, Qt::LeftButton,
                      Qt::NoModifier);
    frame(event);
  }

  // All that the interface's thread does between two inputs at 60 Hz, results that arrive included.
  void frame(QEvent& input) {
    const auto next = std::chrono::steady_clock::now() + std::chrono::microseconds(16'667);
    const Stopwatch watch;
    QApplication::sendEvent(&view_, &input);
    QApplication::processEvents();
    elapsed.push_back(watch.elapsed_ms());
    used.push_back(watch.used_ms());
    std::this_thread::sleep_until(next);
  }

  MainWindow& window_;
  Session& session_;
  TimelineView& view_;
};

double p95(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() * 95 / 100];
}

int measure(std::span<const std::string> arguments) {
  if (arguments.size() != 2) throw UsageError("usage: gui_frames TRACE CACHE_FOLDER");
  const Stopwatch start;
  qInstallMessageHandler(
      [](QtMsgType, const QMessageLogContext&, const QString&) {});  // about having no screen
  int count = 1;
  std::string name = "gui_frames";
  std::array<char*, 2> words{name.data(), nullptr};
  const QApplication application(count, words.data());
  Session session({}, timeline::SurveyCache(arguments[1]));
  const double read_before = bytes_read();
  double read_for_outline = 0;
  session.on({Change::trace}, [&] { read_for_outline = bytes_read() - read_before; });
  session.open(arguments[0]);
  MainWindow window(session, nullptr);
  window.show();
  while (!session.trace() && session.problem().empty())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  if (!session.trace()) throw Error(session.problem());
  QApplication::processEvents();
  window.repaint();
  report("events", static_cast<double>(session.trace()->outline.samples));
  report("first_picture_ms", start.elapsed_ms());
  report("first_picture_cpu_ms", Stopwatch::read(CLOCK_PROCESS_CPUTIME_ID));
  report("first_picture_bytes", read_for_outline);

  const auto wait_until = [&](std::string_view figure, const std::function<bool()>& is_there) {
    while (!is_there() && session.problem().empty())
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    window.repaint();
    report(figure, start.elapsed_ms());
  };
  wait_until("first_threads_ms",
             [&] { return session.tracks() != nullptr && session.tracks()->tile->threads->size() > 0; });
  wait_until("loaded_ms", [&] { return session.survey() != nullptr; });
  window.settle();
  if (!session.problem().empty()) throw Error(session.problem());
  report("threads", static_cast<double>(session.survey()->tile->threads->size()));

  auto& view = *static_cast<TimelineView*>(window.findChild<QWidget*>("timeline"));
  Script script(window, session, view);
  const double read_before_script = bytes_read();
  script.dive({view.width() * 2 / 3, view.height() / 2});
  auto& rows = *view.findChild<QScrollBar*>();
  rows.setValue(rows.maximum() / 40);
  script.dive({view.width() * 4 / 5, view.height() / 2});
  report("frames", static_cast<double>(script.used.size()));
  report("frame_p95_ms", p95(script.elapsed));
  report("frame_p95_cpu_ms", p95(script.used));
  report("sharp_ms", script.sharp_ms);
  report("script_bytes", bytes_read() - read_before_script);
  report("peak_bytes", own_figure("/proc/self/status", "VmHWM:") * 1024);
  return 0;
}

}  // namespace
}  // namespace kreel::gui

int main(int argc, char** argv) { return kreel::run_program("gui_frames", argc, argv, kreel::gui::measure); }
