#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QSettings>
#include <QStandardPaths>
#include <cstdio>

#include "format/base/error.h"
#include "format/base/program.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/window/main_window.h"
#include "gui/window/panel_docks.h"
#include "gui/window/picture_file.h"

namespace kreel::gui {
namespace {

constexpr std::string_view kExamples = R"(Examples:
  kreel-gui trace.kreel
  kreel-gui --symbols build/ --panel flame trace.kreel
  kreel-gui --from 2s --to 3s --screenshot stall.png trace.kreel)";

constexpr std::array<std::string_view, 8> kOptionsForATrace{"--panel", "--finding", "--from", "--to",
                                                            "--cpu",   "--pid",     "--comm", "--cgroup"};

struct Request {
  std::vector<std::string> files;
  std::optional<std::string> screenshot;
  std::vector<std::string> panels;
  SelectionOptions selection;
  SymbolOptions symbols;
  uint64_t finding = 0;  // counted from 1; 0 if not given
  const Theme* theme = nullptr;
  std::optional<QSize> size;
  bool has_no_cache = false;
};

const Theme* parse_palette(std::string_view text) {
  if (text != "light" && text != "dark")
    throw UsageError("'" + std::string(text) + "' is neither light nor dark");
  return text == "dark" ? &Theme::dark() : &Theme::light();
}

QSize parse_window_size(std::string_view text) {
  constexpr int kLargest = 16384;
  const auto parts = split(text, 'x');
  const auto side = [&](size_t i) { return parts.size() == 2 ? to_integer<int>(parts[i]).value_or(0) : 0; };
  if (std::min(side(0), side(1)) <= 0 || std::max(side(0), side(1)) > kLargest)
    throw UsageError("'" + std::string(text) + "' is not a size such as 1366x768");
  return {side(0), side(1)};
}

uint64_t parse_finding(std::string_view text) {
  const uint64_t number = parse_count(text);
  if (number == 0) throw UsageError("findings are numbered from 1, the worst first");
  return number;
}

// For --help or --version, returns the text to print.
std::optional<std::string> parse_request(std::span<const std::string> arguments, Request& request) {
  Options options;
  options.argument("[FILE...]", "The trace, or a folder of traces", collect(request.files));
  options.value("--screenshot", "OUT.png", "Load the trace, save a picture of the window, and exit",
                store(request.screenshot));
  options.value("--panel", "NAME", "Show this panel: " + PanelDocks::names(), collect(request.panels));
  options.value("--finding", "N", "Go to finding number N; 1 is the worst",
                store(request.finding, parse_finding));
  options.value("--palette", "light|dark", "The colour scheme (default: the last one used)",
                store(request.theme, parse_palette));
  options.value("--window-size", "WIDTHxHEIGHT", "The size of the window (default: the last one used)",
                store(request.size, parse_window_size));
  options.flag("--no-cache", "Neither use nor keep the tracks of a large trace in ~/.cache/kreel",
               request.has_no_cache);
  request.selection.declare(options);
  request.symbols.declare(options);
  auto text =
      options.parse({"kreel-gui", "Explore a trace on a timeline", std::string(kExamples)}, arguments);
  if (text || !request.files.empty()) return text;
  for (const std::string_view word : arguments) {
    const std::string_view name = word.substr(0, word.find('='));
    if (std::ranges::count(kOptionsForATrace, name) > 0)
      throw UsageError(std::string(name) + " applies to a trace; name its FILE");
  }
  return std::nullopt;
}

// Qt's warnings concern the screen and the desktop, which a screenshot does not use.
void print_only_errors(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
  if (type == QtCriticalMsg || type == QtFatalMsg) print_message("kreel-gui", message.toStdString());
}

// Without a display Qt would abort.
void choose_platform(bool is_screenshot) {
  if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) return;
  if (is_screenshot) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
  } else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
    throw Error("there is no display; copy the trace to a desktop, or draw it with --screenshot OUT.png");
  }
}

// Throws UsageError.
void apply_to_trace(const Request& request, Session& session, MainWindow& window) {
  const Selection selection = request.selection.resolve(session.trace()->reader);
  const TimeRange all = session.bounds();
  if (!selection.range.touches(all.begin, all.end))
    throw UsageError("--from and --to select nothing of the trace; 'kreel info' shows its times");
  session.select(selection);
  session.jump_to(session.selected_range());
  for (const std::string& panel : request.panels) window.show_panel(panel);
  if (request.finding == 0) return;
  window.show_panel("findings");
  window.settle();
  const auto found = session.flags_from("findings");
  if (request.finding > found.size())
    return session.set_problem("--finding is too high: the trace has " +
                               format_count(found.size(), "finding"));
  session.set_focus(found[request.finding - 1].focus, Follow::zoom);
}

int run(std::span<const std::string> arguments) {
  Request request;
  if (const auto text = parse_request(arguments, request)) {
    std::fputs(text->c_str(), stdout);
    return 0;
  }
  if (request.screenshot) qInstallMessageHandler(print_only_errors);
  choose_platform(request.screenshot.has_value());
  std::string name = "kreel-gui";
  int count = 1;
  std::array<char*, 2> words{name.data(), nullptr};
  const QApplication application(count, words.data());
  QApplication::setWindowIcon(QIcon(":/kreel.png"));
  QApplication::setDesktopFileName("kreel-gui");
  QSettings settings("kreel", "kreel-gui");
  const QString caches = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
  const timeline::SurveyCache cache(QFile::encodeName(caches + "/kreel/surveys").toStdString());
  Session session(request.symbols, request.has_no_cache ? std::nullopt : std::optional(cache));
  if (!request.files.empty())
    session.open_all(request.files);  // loads in the background while the window is built
  // A screenshot ignores the settings, so it looks the same on every machine and does not change them.
  MainWindow window(session, request.screenshot ? nullptr : &settings);
  if (request.theme != nullptr) session.set_theme(*request.theme);
  if (request.size) window.resize(*request.size);
  window.show();
  if (!request.files.empty()) {
    while (!session.trace() && session.busy_worker() != nullptr && window.isVisible())
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (session.trace()) apply_to_trace(request, session, window);
  }
  if (!request.screenshot) return window.isVisible() ? QApplication::exec() : 0;

  window.settle();
  if (!session.problem().empty()) throw Error(session.problem());
  save_picture(window.grab(), *request.screenshot, request.files.empty() ? "-" : request.files.front());
  return 0;
}

}  // namespace
}  // namespace kreel::gui

int main(int argc, char** argv) { return kreel::run_program("kreel-gui", argc, argv, kreel::gui::run); }
