#include "gui/window/search_box.h"

#include <QLabel>
#include <QLineEdit>
#include <QToolBar>

#include "format/base/units.h"
#include "gui/look/plain_text.h"

namespace kreel::gui {

QLineEdit* add_search_box(Session& session, QToolBar& tools, QWidget& next) {
  QLabel* count = faint_label();
  count->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  count->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  count->setIndent(6);
  tools.addWidget(count);
  auto* search = new QLineEdit;
  search->setObjectName("search");
  search->setPlaceholderText("Search: task, function, call or selector");
  search->setToolTip(
      as_tooltip("Enter goes to the next match. "
                 "Examples:\nkworker\nvfs_read\nfsync\nsched:sched_switch/prev_state & 2/"));
  search->setClearButtonEnabled(true);
  search->setFixedWidth(search->fontMetrics().averageCharWidth() * 46);
  search->setEnabled(false);
  tools.addWidget(search);

  QObject::connect(search, &QLineEdit::returnPressed, search, [&session, &next, search] {
    session.set_search(search->text().trimmed().toStdString());
    if (!session.search().empty()) session.step(true);
    next.setFocus();
  });
  QObject::connect(search, &QLineEdit::textChanged, search, [&session](const QString& text) {
    if (text.isEmpty()) session.set_search("");
  });
  session.on({Change::trace, Change::search}, [&session, search] {
    search->setEnabled(true);
    if (!search->hasFocus() || !session.is_reloaded())
      search->setText(QString::fromStdString(session.search()));
  });
  session.on({Change::trace, Change::matches}, [&session, count] {
    const timeline::Matches* matches = session.matches();
    count->setText(matches == nullptr
                       ? QString()
                       : to_qt(format_count(matches->count) + (matches->count == 1 ? " match" : " matches")));
  });
  return search;
}

}  // namespace kreel::gui
