#include "gui/window/welcome_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/look/fonts.h"
#include "gui/look/plain_text.h"
#include "gui/window/file_actions.h"

namespace kreel::gui {
namespace {

constexpr qsizetype kRecentShown = 4;
constexpr std::pair<const char*, const char*> kRecipes[] = {
    {"Stalls, lockups and busy CPUs", "sudo kreel-record -a -d 10s"},
    {"Kernel memory that is never freed", "sudo kreel-record --preset kmemleak -a -d 30s"},
    {"Slow system calls of one command", "sudo kreel-record --preset syscalls,sched -- COMMAND"}};

QLabel* heading_label(const QString& text, double scale) {
  QLabel* label = plain_label(text);
  QFont font = label->font();
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(emboldened(font));
  return label;
}

}  // namespace

QWidget* make_welcome_page(FileActions& files) {
  auto* column = new QVBoxLayout;
  column->addStretch(2);
  column->addWidget(heading_label("kreel", 3));
  column->addWidget(faint_label("A flight recorder for the Linux kernel."));
  column->addSpacing(16);
  auto* open = new QPushButton("Open a trace…");
  open->setMinimumSize(150, 32);
  QObject::connect(open, &QPushButton::clicked, files.open_action(), &QAction::trigger);
  auto* row = new QHBoxLayout;
  row->addWidget(open);
  row->addWidget(faint_label("or drop one on this window"), 1);
  column->addLayout(row);
  for (const QString& path : files.recent().mid(0, kRecentShown)) {
    auto* button = new QPushButton(
        as_caption(open->fontMetrics().elidedText(to_qt(path.toStdString()), Qt::ElideLeft, 420)));
    button->setObjectName("recent");
    button->setFlat(true);
    QObject::connect(button, &QPushButton::clicked, button, [&files, path] { files.open(path); });
    column->addWidget(button, 0, Qt::AlignLeft);
  }

  column->addSpacing(24);
  column->addWidget(heading_label("Record a trace", 1.2));
  for (const auto& [purpose, command] : kRecipes) {
    QLabel* line = plain_label(command);
    line->setFont(fixed_font(line->font()));
    line->setMargin(8);
    line->setBackgroundRole(QPalette::Base);
    line->setAutoFillBackground(true);
    line->setTextInteractionFlags(Qt::TextSelectableByMouse);
    column->addSpacing(4);
    column->addWidget(faint_label(purpose));
    column->addWidget(line);
  }
  column->addSpacing(4);
  column->addWidget(faint_label("Each writes trace.kreel, which opens on any machine."));
  column->addStretch(3);

  auto* page = new QWidget;
  page->setObjectName("welcome");
  auto* layout = new QHBoxLayout(page);
  layout->addStretch();
  layout->addLayout(column);
  layout->addStretch();
  return page;
}

}  // namespace kreel::gui
