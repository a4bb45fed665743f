#include "gui/look/theme.h"

#include <QApplication>
#include <QPalette>
#include <QStyle>
#include <QToolTip>

namespace kreel::gui {
namespace {

constexpr std::array<QRgb, 9> kSeries{0x77aadd, 0xee8866, 0x44bb99, 0xeedd88, 0xb59ae0,
                                      0x99ddff, 0xffaabb, 0xbbcc33, 0x5588bb};

constexpr const char* kStyleSheet = R"(
QMainWindow::separator { background: @line; width: 1px; height: 1px; margin: 2px; }
QToolBar { border: none; border-bottom: 1px solid @line; padding: 2px 4px; spacing: 2px; background: @window; }
QStatusBar { border-top: 1px solid @line; }
QStatusBar::item { border: none; }
QDockWidget::title { background: @window; padding: 3px 6px; }
QTreeView, QListView, QPlainTextEdit { border: none; }
QTreeView::item { padding: 1px 2px; }
QTreeView::item:selected { background: @selected; color: @text; }
QHeaderView { background: @base; }
QHeaderView::section { background: @base; color: @faint; border: none; border-bottom: 1px solid @line; padding: 2px 5px; }
QTabWidget::pane { border: none; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @faint; background: transparent; padding: 4px 12px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: @text; border-bottom: 2px solid @accent; }
QTabBar::tab:hover { color: @text; }
QLineEdit { background: @base; border: 1px solid @line; border-radius: 4px; padding: 2px 4px; }
QLineEdit:focus { border-color: @accent; }
QSplitter::handle { background: @line; }
QScrollBar { background: @base; border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: @handle; border-radius: 3px; margin: 3px; min-height: 24px; min-width: 6px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
#banner { background: @banner; border-bottom: 1px solid @line; }
#chip { background: @selected; border: none; border-radius: 9px; padding: 2px 9px; margin: 2px; }
)";

}  // namespace

const Theme& Theme::light() {
  static const Theme theme{.window = 0xf3f4f6,
                           .base = 0xffffff,
                           .stripe = 0xf7f8fa,
                           .line = 0xd9dce2,
                           .text = 0x1c2128,
                           .faint = 0x636c78,
                           .accent = 0x1f66c9,
                           .states = {0x2166ac, 0xe8b12e, 0xb8485c},
                           .lock = 0x7a4fc0,
                           .storage = 0x1a9580,
                           .memory = 0xd9691e,
                           .asleep = 0xd5d9e0,
                           .load = 0x7f9cc0,
                           .hard_irq = 0x3b1f66,
                           .soft_irq = 0xc27a00,
                           .hatch = 0x6b7280,
                           .critical = 0xc0362c,
                           .warning = 0xb26b00,
                           .kernel_frame = 0xf4b36e,
                           .user_frame = 0x9cc5ec,
                           .match = 0xc2158c};
  return theme;
}

const Theme& Theme::dark() {
  static const Theme theme{.is_dark = true,
                           .window = 0x22262d,
                           .base = 0x171a1f,
                           .stripe = 0x1b1f25,
                           .line = 0x363c46,
                           .text = 0xe2e6ec,
                           .faint = 0x98a1ae,
                           .accent = 0x6aa9ff,
                           .states = {0x4f9be8, 0xf2cf5b, 0xc9566b},
                           .lock = 0xa584e8,
                           .storage = 0x3fbfa5,
                           .memory = 0xe8874a,
                           .asleep = 0x3a414c,
                           .load = 0x5b7ca6,
                           .hard_irq = 0xf0e6ff,
                           .soft_irq = 0xf2a93b,
                           .hatch = 0x9aa3b0,
                           .critical = 0xff7468,
                           .warning = 0xf0b849,
                           .kernel_frame = 0xdc9d5c,
                           .user_frame = 0x7fadda,
                           .match = 0xff62c6};
  return theme;
}

void Theme::apply() const {
  const QColor selected = mix(base, accent, is_dark ? 0.3 : 0.18);
  QPalette palette(mix(window, text, is_dark ? 0.08 : 0), window);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                          QPalette::HighlightedText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, mix(faint, window, 0.35));
  }
  palette.setColor(QPalette::Base, base);
  palette.setColor(QPalette::AlternateBase, stripe);
  palette.setColor(QPalette::ToolTipBase, base);
  palette.setColor(QPalette::PlaceholderText, faint);
  palette.setColor(QPalette::Highlight, selected);
  palette.setColor(QPalette::Link, accent);

  QString sheet = kStyleSheet;
  const std::pair<const char*, QColor> names[] = {{"@line", line},
                                                  {"@window", window},
                                                  {"@base", base},
                                                  {"@faint", faint},
                                                  {"@text", text},
                                                  {"@accent", accent},
                                                  {"@selected", selected},
                                                  {"@handle", mix(line, faint, 0.4)},
                                                  {"@banner", mix(base, states[1], 0.22)}};
  for (const auto& [name, color] : names) sheet.replace(name, color.name());
  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
  qApp->setStyleSheet(sheet);
}

QColor Theme::series(uint64_t number) const {
  const QColor color(kSeries[number % kSeries.size()]);
  return is_dark ? mix(color, base, 0.12) : color;
}

QColor Theme::of(Severity severity) const {
  return severity == Severity::critical ? critical : severity == Severity::warning ? warning : accent;
}

const QColor& Theme::of(TimeKind kind) const {
  if (is_lock(kind)) return lock;
  if ((kind >= TimeKind::disk && kind <= TimeKind::journal) || kind == TimeKind::frozen) return storage;
  return kind >= TimeKind::reclaim && kind <= TimeKind::page_fault ? memory : states[2];
}

QColor Theme::heat(double fraction) const {
  const QColor few = is_dark ? 0x3f66a0 : 0xa9cbee, some = is_dark ? 0x4fb0c6 : 0x3f7fc4,
               many = is_dark ? 0xfff0a0 : 0x151c55;
  return fraction < 0.5 ? mix(few, some, fraction * 2) : mix(some, many, fraction * 2 - 1);
}

QColor mix(const QColor& from, const QColor& to, double fraction) {
  const auto part = [&](int a, int b) { return qRound(a + (b - a) * fraction); };
  return {part(from.red(), to.red()), part(from.green(), to.green()), part(from.blue(), to.blue())};
}

QColor translucent(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

QColor ink_on(const QColor& color) { return qGray(color.rgb()) > 125 ? QColor(0x14181d) : QColor(Qt::white); }

}  // namespace kreel::gui
