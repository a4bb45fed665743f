#include <gmock/gmock.h>

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QScrollBar>

#include "analyzer/timeline/made_schedule.h"
#include "driven_window.h"
#include "gui/panels/flame_chart.h"
#include "gui/panels/heat_chart.h"

namespace kreel::gui {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using timeline::length;

constexpr Time kStart = test::TraceBuilder::kStart;

TimeRange planted_spin(const std::string& scenario) {
  const Time start = time_from_ns(std::stoll(planted(scenario, "preempt_off.start_ns")));
  return {start, start + Duration{std::stoll(planted(scenario, "preempt_off.duration_ns"))}};
}

std::vector<std::string> flame_names(const FlameChart& chart) {
  std::vector<std::string> names;
  for (const auto& [box, node] : chart.boxes()) names.emplace_back(chart.name_of(node));
  return names;
}

TEST_F(DrivenWindow, ALockupLeadsFromItsFindingToItsFunctionAndIntoASmallerTrace) {
  const std::string scenario = "timeline-tour", function = planted(scenario, "preempt_off.function");
  const TimeRange spin = planted_spin(scenario);
  press(Qt::Key_O, Qt::ControlModifier);
  choose_file(guest_trace(scenario));
  ASSERT_THAT(column_of("findings").at(0), HasSubstr(function));

  click_row("findings", 0);
  EXPECT_THAT(column_of("details"), Contains(function));
  EXPECT_TRUE(session->view().contains(spin.begin) && session->view().contains(spin.end));
  EXPECT_LT(length(session->view()), length(spin) * 3 / 2);
  press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr(function + "+0x"));

  press(Qt::Key_4, Qt::ControlModifier);
  const FlameChart& flame = *find<FlameChart>("flame");
  EXPECT_THAT(flame_names(flame), Contains(function));
  press(Qt::Key_0);
  drag(point_on("CPU 0", session->origin() + 50ms), point_on("CPU 0", spin.begin - 100ms), Qt::ShiftModifier);
  EXPECT_THAT(flame_names(flame), testing::AllOf(Not(Contains(function)), testing::SizeIs(testing::Gt(3U))));
  drag(point_on("CPU 0", spin.begin + 1s), point_on("CPU 0", spin.begin + 3s), Qt::ShiftModifier);
  EXPECT_THAT(flame_names(flame), Contains(function));

  const TimeRange selected = session->selection().range;
  const uint64_t all_events = session->trace()->outline.samples;
  press(Qt::Key_S, Qt::ControlModifier);
  choose_file(folder / "part.kreel");
  press(Qt::Key_O, Qt::ControlModifier);
  choose_file(folder / "part.kreel");
  ASSERT_EQ(session->trace()->path, folder / "part.kreel");
  EXPECT_LT(abs(session->origin() - selected.begin), 1ms);
  EXPECT_LT(abs(length(session->bounds()) - 2s), 50ms);
  EXPECT_LT(session->trace()->outline.samples, all_events / 2);
  EXPECT_THAT(flame_names(flame), Contains(function));
}

TEST_F(DrivenWindow, TheLockupPresetsOwnTraceShowsItsLockupInTheFindingsAndTheTable) {
  open(guest_trace("lockup-soft"));
  EXPECT_THAT(column_of("findings").at(0), HasSubstr("CPU " + planted("lockup-soft", "preempt_off.cpu")));
  press(Qt::Key_7, Qt::ControlModifier);
  click_row("lockups", 0);
  EXPECT_THAT(column_of("details"), Contains(planted("lockup-soft", "preempt_off.function")));
}

TEST_F(DrivenWindow, ALeakShowsItsStack) {
  open(guest_trace("leak-growth"));
  EXPECT_THAT(row_labels(), Contains("outstanding"));
  press(Qt::Key_6, Qt::ControlModifier);
  const std::vector<std::string> sites = column_of("leaks");
  ASSERT_THAT(sites.at(0), testing::StartsWith("plant_"));
  click_row("leaks", 0);
  EXPECT_THAT(column_of("details"), Contains(sites[0]));
}

TEST_F(DrivenWindow, TheFlameGraphZoomsSearchesAndTurnsOver) {
  const std::string function = planted("timeline-tour", "preempt_off.function");
  open(guest_trace("timeline-tour"));
  press(Qt::Key_4, Qt::ControlModifier);
  FlameChart& flame = *find<FlameChart>("flame");
  const auto box_of = [&](const std::string& name) {
    for (const auto& [box, node] : flame.boxes()) {
      if (flame.name_of(node) == name) return box;
    }
    return QRectF();
  };
  const QRectF before = box_of(function);
  click(find("flame_bottom_up"), {10, 10});
  EXPECT_LT(box_of(function).top(), before.top());
  const QRectF second = flame.boxes().at(1).first;
  click(&flame, second.center().toPoint());
  EXPECT_GT(flame.boxes().at(1).first.width(), second.width());
  press(Qt::Key_Slash);
  type(QString::fromStdString(function));
  EXPECT_THAT(visible_text(), HasSubstr("% match"));
}

// 30 wakes 20, which wakes 10; and 40 once waits long for a CPU.
class SmallTrace : public DrivenWindow {
 protected:
  SmallTrace() {
    using enum TaskState;
    made.trace.info.host = "secret-host";
    made.at(10ms, 0).switch_to(10, blocked, 0, {"schedule", "wait_for_disk"});
    made.at(20ms, 1).switch_to(20, sleeping, 30, {"schedule", "read_pipe"});
    made.at(30ms, 1).wake(30, 20, {"try_to_wake_up", "write_pipe"});
    made.at(31ms, 1).switch_to(30, sleeping, 20);
    made.at(50ms, 1).wake(20, 10, {"try_to_wake_up", "end_io"});
    made.at(51ms, 0).switch_to(0, runnable, 10);
    made.at(60ms, 0).wake(10, 40);
    made.at(80ms, 0).switch_to(10, sleeping, 40);
    made.trace.gap(90ms, 95ms, 7, GapReason::lost, Cpu{1});
    open(made.trace.finish(100ms));
  }

  test::ScheduleBuilder made;
};

TEST_F(SmallTrace, TheWheelZoomsAtThePointerAndKeysDragsAndHistoryMoveTheView) {
  const QPoint pointer = point_on("CPU 0", kStart + 30ms);
  turn_wheel(pointer, 6);
  const TimeRange closer = session->view();
  EXPECT_LT(length(closer), 25ms);
  EXPECT_LT(abs(timeline().scene().time_at(pointer.x()) - (kStart + 30ms)), 200us);
  drag(pointer, pointer - QPoint(100, 0));
  EXPECT_LT(abs(timeline().scene().time_at(pointer.x() - 100) - (kStart + 30ms)), 200us);

  const TimeRange dragged = session->view();
  press(Qt::Key_D);
  EXPECT_GT(session->view().begin, dragged.begin);
  press(Qt::Key_A);
  EXPECT_EQ(session->view(), dragged);
  press(Qt::Key_W);
  EXPECT_LT(length(session->view()), length(dragged));
  press(Qt::Key_S);
  EXPECT_LT(abs(length(session->view()) - length(dragged)), 1us);

  const TimeRange last = session->view();
  press(Qt::Key_0);
  EXPECT_EQ(session->view(), session->bounds());
  press(Qt::Key_Left, Qt::AltModifier);
  EXPECT_EQ(session->view(), last);
  press(Qt::Key_Right, Qt::AltModifier);
  EXPECT_EQ(session->view(), session->bounds());
}

TEST_F(SmallTrace, ARangeFromTheRulerDrivesTheTableAndIsFittedAndCleared) {
  const int y = timeline().scene().ruler.center().y();
  drag({point_on("CPU 0", kStart + 25ms).x(), y}, {point_on("CPU 0", kStart + 55ms).x(), y});
  EXPECT_THAT(column_of("events"), ElementsAre("0.030000000", "0.031000000", "0.050000000", "0.051000000"));
  press(Qt::Key_F);
  EXPECT_LT(length(session->view()), 40ms);
  press(Qt::Key_Escape);
  EXPECT_EQ(column_of("events").size(), 8U);
}

TEST_F(SmallTrace, AClickShowsASpanAndItsWakersAreFollowedBack) {
  EXPECT_THAT(tooltip_at(&timeline(), point_on("t10", kStart + 25ms)), HasSubstr("blocked (D) for 40.0 ms"));
  click(&timeline(), point_on("t10", kStart + 25ms));
  EXPECT_EQ(title(), "t10 10: blocked (D) for 40.0 ms");
  EXPECT_THAT(column_of("details"), testing::IsSupersetOf({"wait_for_disk", "Woken by t20 20", "end_io"}));
  press(Qt::Key_Period);
  EXPECT_EQ(title(), "t10 10: waiting for CPU 0 for 1.00 ms");
  press(Qt::Key_Comma);
  click(find("follow_waker"), {10, 10});
  EXPECT_THAT(column_of("details"), Contains("Woken by t30 30"));
  press(Qt::Key_B);
  EXPECT_EQ(title(), "t30 30: running for 11.0 ms");
  EXPECT_EQ(session->wakeups().size(), 2U);
}

TEST_F(SmallTrace, ALossIsHatchedOnItsCpuAndSaidInTheBanner) {
  const QImage picture = timeline().grab().toImage();
  const auto colours = [&](const std::string& label) {
    std::set<QRgb> seen;
    for (int x = 0; x < 12; ++x) seen.insert(picture.pixel(point_on(label, kStart + 91ms) + QPoint(x, 0)));
    return seen.size();
  };
  EXPECT_GT(colours("CPU 1"), 1U);
  EXPECT_EQ(colours("CPU 0"), 1U);
  EXPECT_THAT(tooltip_at(&timeline(), point_on("CPU 1", kStart + 92ms)), HasSubstr("7 events lost"));
  EXPECT_THAT(visible_text(), HasSubstr("7 events"));
}

TEST_F(SmallTrace, SearchFindsAFunctionOrASelectorAndExplainsABadOne) {
  press(Qt::Key_F, Qt::ControlModifier);
  type("_pipe");
  EXPECT_THAT(column_of("events"), ElementsAre("0.020000000", "0.030000000"));
  EXPECT_THAT(column_of("details"), Contains("read_pipe"));
  EXPECT_THAT(visible_text(), HasSubstr("2 matches"));
  const QImage picture = timeline().grab().toImage();
  const auto is_marked = [&](Duration time) {
    const QPoint point = point_on("CPU 1", kStart + time);
    const int y = timeline().scene().lanes_of(*timeline().scene().row_at(point.y())).events.center().y();
    return picture.pixelColor(point.x(), y) == session->theme().match;
  };
  EXPECT_TRUE(is_marked(30ms));
  EXPECT_FALSE(is_marked(50ms));
  press(Qt::Key_Period);
  EXPECT_THAT(column_of("details"), Contains("write_pipe"));
  EXPECT_EQ(find<QAbstractItemView>("events")->currentIndex().row(), 1);
  press(Qt::Key_Slash);
  type("sched:sched_switch/prev_state == 2/");
  EXPECT_THAT(column_of("events"), ElementsAre("0.010000000"));
  press(Qt::Key_Slash);
  type("sched:sched_swich");
  EXPECT_THAT(visible_text(), HasSubstr("did you mean"));
  press(Qt::Key_Slash);
  type("_pipe");
  EXPECT_THAT(visible_text(), Not(HasSubstr("did you mean")));
}

TEST_F(SmallTrace, TracksAreCollapsedPinnedAndFiltered) {
  const QPoint label(40, point_on("t20", kStart).y());
  QMouseEvent twice(QEvent::MouseButtonDblClick, label, timeline().mapToGlobal(label), Qt::LeftButton,
                    Qt::LeftButton, {});
  QApplication::sendEvent(&timeline(), &twice);
  click(&timeline(), {40, point_on("Threads", kStart).y()});
  EXPECT_THAT(row_labels(), ElementsAre("t20", "CPUs", "CPU 0", "CPU 1", "Threads"));
  click(find("track_filter"), {20, 10});
  type("cpu 1");
  EXPECT_THAT(row_labels(), ElementsAre("t20", "CPUs", "CPU 1"));
}

TEST_F(SmallTrace, AClickInTheHeatMapLeadsToTheOutlier) {
  press(Qt::Key_5, Qt::ControlModifier);
  HeatChart& chart = *find<HeatChart>("heat_map");
  std::optional<QPoint> slow;
  for (int y = 0; y < chart.height() && !slow; y += 4) {
    for (int x = 0; x < chart.width() * 3 / 4 && !slow; x += 4) {
      if (const auto cell = chart.cell_at({x, y}); cell && cell->low > 10ms) slow = QPoint(x, y);
    }
  }
  click(&chart, slow.value());
  EXPECT_EQ(session->focus().value().range, TimeRange(kStart + 60ms, kStart + 80ms));
  EXPECT_EQ(session->focus()->place.tid, Tid{40});
}

TEST_F(SmallTrace, SavingRedactsIfAskedAndAPictureIsExported) {
  EXPECT_THAT(visible_text(), HasSubstr("secret-host"));
  press(Qt::Key_E, Qt::ControlModifier);
  choose_file(folder / "picture.png");
  EXPECT_EQ(QImage(QString::fromStdString(folder / "picture.png")).width(), timeline().width());
  press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
  choose_file(folder / "public.kreel");
  open(folder / "public.kreel");
  EXPECT_EQ(column_of("events").size(), 8U);
  EXPECT_THAT(visible_text(), Not(HasSubstr("secret-host")));
  EXPECT_THAT(row_labels(), Not(Contains("t20")));
}

TEST_F(SmallTrace, ThePaletteTheLayoutAndRecentFilesAreRemembered) {
  press(Qt::Key_D, Qt::ControlModifier);
  find("leaks_dock")->close();
  restart();
  EXPECT_TRUE(session->theme().is_dark);
  EXPECT_THAT(visible_text(), HasSubstr("kreel-record"));
  click(find("recent"), {10, 10});
  ASSERT_TRUE(session->trace());
  EXPECT_TRUE(find("leaks_dock")->isHidden());
  EXPECT_FALSE(find("flame_dock")->isHidden());
  press(Qt::Key_F1);
  EXPECT_THAT(column_of("shortcuts", 1), Contains("Fit selection"));
}

TEST_F(DrivenWindow, TheEventTableScrollsThroughAllAndIsLinkedWithTheTimeline) {
  const test::MadeSchedule made(5000);
  open(made.builder.trace.path());
  const auto seconds = [&](size_t i) {
    return QString::number(static_cast<double>((made.event_times[i] - kStart).count()) / 1e9, 'f', 9)
        .toStdString();
  };
  auto* table = find<QAbstractItemView>("events");
  click_row("events", 0);
  turn_wheel(point_on("CPU 0", kStart), 15);
  for (int i = 0; i < 900; ++i) {
    QKeyEvent down(QEvent::KeyPress, Qt::Key_Down, {});
    QApplication::sendEvent(table, &down);
    if (i % 30 == 0) window->settle();
  }
  window->settle();
  EXPECT_EQ(session->focus().value().range->begin, made.event_times[900]);
  EXPECT_TRUE(session->view().contains(made.event_times[900]));
  press(Qt::Key_End);
  EXPECT_EQ(column_of("events").back(), seconds(made.event_times.size() - 1));

  press(Qt::Key_Escape);
  session->jump_to({made.event_times[4000], made.event_times[4010]});
  window->settle();
  EXPECT_EQ(table->indexAt({5, 5}).data().toString().toStdString(), seconds(4000));
}

TEST_F(DrivenWindow, CancelledWorkSaysSoAndStartsAgain) {
  const test::MadeSchedule made(500);
  session->on({Change::trace}, [&] { session->cancel_work(); });
  open(made.builder.trace.path());
  EXPECT_EQ(session->survey(), nullptr);
  EXPECT_THAT(visible_text(), HasSubstr("cancelled"));
  press(Qt::Key_F5);
  EXPECT_THAT(row_labels(), Contains("t10"));
  EXPECT_THAT(visible_text(), Not(HasSubstr("cancelled")));
}

TEST_F(DrivenWindow, ADroppedDamagedFileOpensWithABannerAndAWrongOneSaysWhy) {
  const test::MadeSchedule made(5000);
  std::string bytes = test::read_file(made.builder.trace.path());
  bytes.replace(bytes.size() / 2, 200, 200, 'x');
  test::write_file(folder / "damaged.kreel", bytes);
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(QString::fromStdString(folder / "damaged.kreel"))});
  QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
  for (QEvent* event : std::array<QEvent*, 2>{&enter, &drop}) QApplication::sendEvent(window.get(), event);
  window->settle();
  EXPECT_THAT(row_labels(), Contains("t10"));
  EXPECT_THAT(visible_text(), HasSubstr("damaged"));
  EXPECT_FALSE(session->survey()->damage.anywhere().empty());

  test::write_file(folder / "notes.txt", std::string(500, 'a'));
  open(folder / "notes.txt");
  EXPECT_THAT(visible_text(), HasSubstr("notes.txt is not a kreel trace"));
  EXPECT_THAT(row_labels(), Contains("t10"));
}

TEST_F(DrivenWindow, MarkupAndControlCharactersInATraceStayText) {
  test::TraceBuilder made;
  made.info.host = "<h1>host</h1>";
  made.declare("test:<i>tick</i>", "text:string");
  made.at(5ms)
      .task(7, "<b>&\"\x1b\xc3")
      .stack({"<img src=x>"})
      .add("test:<i>tick</i>", {{"text", "<u>a</u>\nb"}});
  open(made.finish(10ms));
  const std::string name = R"(<b>&"\x1b\xc3)";
  EXPECT_THAT(tooltip_at(&timeline(), point_on(name, kStart + 5ms)),
              testing::AllOf(HasSubstr(name), HasSubstr("<i>tick</i>")));
  click(&timeline(), point_on(name, kStart + 5ms));
  EXPECT_THAT(column_of("details"), testing::IsSupersetOf({"<img src=x>", "<u>a</u>\\nb"}));
  auto* table = find<QAbstractItemView>("events");
  EXPECT_THAT(tooltip_at(table->viewport(), table->visualRect(table->model()->index(0, 2)).center()),
              HasSubstr(name));
  for (const QLabel* label : window->findChildren<QLabel*>()) {
    if (label->isWindow() || label->text().isEmpty()) continue;
    EXPECT_EQ(label->textFormat(), Qt::PlainText) << label->text().toStdString();
  }
}

}  // namespace
}  // namespace kreel::gui
