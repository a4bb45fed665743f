#include "gui/window/status_line.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "analyzer/results/calendar.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/look/analyzer_names.h"
#include "gui/look/plain_text.h"

namespace kreel::gui {
namespace {

// Work that ends sooner than this is not shown, to avoid flicker.
constexpr int kTickMilliseconds = 150;
constexpr int kNoticeMilliseconds = 8000;

std::string trace_words(const OpenTrace& trace) {
  const TraceInfo& info = trace.reader.info();
  std::vector<std::string> parts{format_count(trace.outline.samples, "event"), format_size(trace.file_size),
                                 info.host, info.kernel_release,
                                 format_wall_time(info.wall_clock, trace.outline.range.begin)};
  std::erase(parts, "");
  return join(parts, "  ·  ");
}

// Shows the running work and its progress, with a button to cancel it. Hidden while all workers are idle.
QWidget* make_work_indicator(Session& session) {
  QLabel* activity = plain_label();
  auto* bar = new QProgressBar;
  bar->setTextVisible(false);
  bar->setFixedSize(140, 8);
  auto* cancel = new QToolButton;
  cancel->setObjectName("cancel");
  cancel->setText("Cancel");
  cancel->setAutoRaise(true);
  QObject::connect(cancel, &QToolButton::clicked, cancel, [&session] { session.cancel_work(); });
  auto* work = new QWidget;
  auto* layout = new QHBoxLayout(work);
  layout->setContentsMargins({});
  for (QWidget* part : std::initializer_list<QWidget*>{activity, bar, cancel}) layout->addWidget(part);
  work->hide();

  auto* timer = new QTimer(work);
  timer->setInterval(kTickMilliseconds);
  QObject::connect(timer, &QTimer::timeout, work, [=, &session] {
    const Worker* worker = session.busy_worker();
    work->setVisible(worker != nullptr);
    if (worker == nullptr) return timer->stop();
    activity->setText(to_qt(worker->activity()) + "…");
    const bool is_measured = session.trace() && worker->reached() != Time{};
    bar->setMaximum(is_measured ? 100 : 0);
    if (is_measured)
      bar->setValue(
          qRound(std::clamp(timeline::Viewport{session.bounds(), 100}.x_of(worker->reached()), 0.0, 100.0)));
  });
  session.on({Change::work}, [=, &session] {
    if (session.busy_worker() == nullptr) {
      work->hide();
      timer->stop();
    } else if (!timer->isActive()) {
      timer->start();
    }
  });
  return work;
}

}  // namespace

QStatusBar* make_status_line(Session& session) {
  auto* line = new QStatusBar;
  line->setSizeGripEnabled(false);
  QLabel* about = faint_label();
  about->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  about->setIndent(6);
  line->addWidget(about, 1);
  session.on({Change::trace}, [&session, about] { about->setText(to_qt(trace_words(*session.trace()))); });
  session.on({Change::notice},
             [&session, line] { line->showMessage(to_qt(session.notice()), kNoticeMilliseconds); });

  QWidget* work = make_work_indicator(session);
  // The line keeps its height, so that the timeline does not jump when work begins.
  about->setMinimumHeight(work->findChild<QToolButton*>()->sizeHint().height());
  line->addPermanentWidget(work);
  return line;
}

}  // namespace kreel::gui
