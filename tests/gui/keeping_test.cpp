// What must stay as the user left it, and what must be said.
#include <gmock/gmock.h>

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QHeaderView>
#include <QTreeView>

#include "analyzer/timeline/made_schedule.h"
#include "driven_window.h"
#include "format/base/units.h"
#include "support/process.h"

namespace kreel::gui {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class TourTrace : public DrivenWindow {
 protected:
  TourTrace() { open(guest_trace("timeline-tour")); }

  static std::string fact(const std::string& key) { return planted("timeline-tour", key); }
};

TEST_F(TourTrace, TheFlameGraphGivesTheSpinnerTheTimeOfItsTrackWithItsCaller) {
  press(Qt::Key_4, Qt::ControlModifier);
  const int row = row_with("functions", fact("preempt_off.function"));
  const Duration total = parse_duration(column_of("functions", 2).at(static_cast<size_t>(row)));
  EXPECT_LT(abs(total - Duration{std::stoll(fact("preempt_off.duration_ns"))}), 200ms);
  click_row("functions", row);
  EXPECT_THAT(column_of("callers"), testing::ElementsAre("control_write"));
}

TEST_F(TourTrace, TheKeysGoFromTheFindingsToTheWakerAndToTheCaveats) {
  press(Qt::Key_1, Qt::ControlModifier);
  ASSERT_EQ(QApplication::focusWidget(), find("findings"));
  go_down_to("findings", "reader");
  press(Qt::Key_B);
  EXPECT_THAT(title(), StartsWith("holder " + fact("wait_for_mutex.holder_tid")));
  press(Qt::Key_End);
  EXPECT_THAT(column_of("details"), AllOf(Contains("Checked"), Contains(HasSubstr("latency block"))));
  press(Qt::Key_B);
  EXPECT_THAT(session->notice(), HasSubstr("First pick"));
}

TEST_F(TourTrace, AnalysingOneThreadKeepsItOnTheScreenAndTheCountersClosed) {
  click_row("findings", 0);
  session->select({.pids = {Pid{std::stoi(fact("preempt_off.tid"))}}});
  window->settle();
  EXPECT_THAT(row_labels(), Contains("spinner"));
  for (const PlacedRow& placed : timeline().scene().rows)
    EXPECT_NE(placed.row->kind, timeline::RowKind::curve);
}

TEST_F(TourTrace, ATableKeepsItsSortingAndCopiesAWholeRow) {
  click_row("events", 1);
  press(Qt::Key_C, Qt::ControlModifier);
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
              HasSubstr("\t" + column_of("events", 3).at(1) + "\t"));

  press(Qt::Key_5, Qt::ControlModifier);
  click(find<QTreeView>("statistics")->header()->viewport(), {20, 8});
  const auto is_sorted = [&] {
    const std::vector<std::string> names = column_of("statistics");
    return names.size() > 5 &&
           (std::ranges::is_sorted(names) || std::ranges::is_sorted(names, std::greater{}));
  };
  EXPECT_TRUE(is_sorted());
  session->select_range({session->origin() + 5s, session->origin() + 9s});
  window->settle();
  EXPECT_TRUE(is_sorted());
}

TEST_F(TourTrace, FlagsMoveNoTrackAndThePanelsRegainTheirHeightAndLabelsWiden) {
  const QRect tracks = timeline().scene().tracks;
  const int height = find("events_dock")->height();
  press(Qt::Key_5, Qt::ControlModifier);
  EXPECT_FALSE(session->flags_from("latency").empty());
  EXPECT_EQ(timeline().scene().tracks.top(), tracks.top());
  for (const QSize size : {QSize(700, 380), QSize(1366, 768)}) {
    window->resize(size);
    window->settle();
  }
  EXPECT_NEAR(find("latency_dock")->height(), height, 4);
  drag({tracks.left() - 3, tracks.top() + 40}, {tracks.left() + 97, tracks.top() + 40});
  EXPECT_EQ(timeline().scene().tracks.left(), tracks.left() + 100);
}

TEST_F(DrivenWindow, SampledStretchesAreDottedAndTheirLevelIsNamed) {
  open(test::source_path("testdata/6.1/budget-levels/floor.kreel"));
  EXPECT_EQ(row_labels().at(0), "Level of detail");
  const timeline::Slice& floor = session->trace()->outline.gaps.levels().slices().back();
  EXPECT_THAT(tooltip_at(&timeline(), point_on("Level of detail", floor.begin + floor.duration() / 2)),
              HasSubstr("sampled"));
  const auto samples =
      session->survey()->tile->track(Cpu{0}, timeline::CpuLane::samples).slices({floor.begin, floor.end});
  const timeline::Slice& sample = samples[samples.size() / 2];
  session->jump_to({sample.begin, sample.end});
  window->settle();
  const QPoint point = point_on("CPU 0", sample.begin + sample.duration() * 3 / 4);
  const QImage picture = timeline().grab().toImage();
  EXPECT_NE(picture.pixel(point), picture.pixel(point + QPoint(0, 1)));
  EXPECT_EQ(picture.pixel(point), picture.pixel(point + QPoint(0, 2)));
}

TEST_F(DrivenWindow, AGrowingFileIsFollowedAndKeepsTheFilterAndTheNotes) {
  const test::MadeSchedule made(20'000);
  const std::string bytes = test::read_file(made.builder.trace.path());
  test::write_file(folder / "growing.kreel", bytes.substr(0, bytes.size() / 2));
  open(folder / "growing.kreel");
  ASSERT_LT(session->bounds().end, made.event_times.back());
  session->replace_note({}, Annotation{{made.event_times[5], made.event_times[9]}, "early"});
  click(find("track_filter"), {20, 10});
  type("t11");
  session->jump_to({session->bounds().end - 10ms, session->bounds().end});
  press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
  test::write_file(folder / "growing.kreel", bytes);
  while (!session->is_reloaded() && session->problem().empty())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  window->settle();
  EXPECT_EQ(session->trace()->outline.samples, made.event_times.size());
  EXPECT_EQ(session->view(), TimeRange(session->bounds().end - 10ms, session->bounds().end));
  EXPECT_THAT(row_labels(), testing::ElementsAre("Threads", "t11"));
  EXPECT_EQ(session->notes().at(0).text, "early");
}

TEST_F(DrivenWindow, AGzippedTraceShowsTheSizeOfItsOwnFile) {
  const std::string packed = folder / "trace.kreel.gz";
  const test::MadeSchedule made(20);
  ASSERT_EQ(test::shell("gzip -c '" + made.builder.trace.path() + "' >'" + packed + "'").status, 0);
  open(packed);
  EXPECT_THAT(visible_text(), HasSubstr(format_size(test::read_file(packed).size())));
}

}  // namespace
}  // namespace kreel::gui
