// What people come to the viewer for, done once with the mouse and once with the keys alone.
#include <gmock/gmock.h>

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QTabBar>

#include "driven_window.h"
#include "format/base/units.h"

namespace kreel::gui {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using timeline::length;

const std::string kServer = "timeline-server";

Duration planted_length(const std::string& key) { return Duration{std::stoll(planted(kServer, key))}; }

TimeRange planted_phase(const std::string& name) {
  const auto at = [](const std::string& key) { return Time{} + 10ms * std::stoll(planted(kServer, key)); };
  return {at(name + ".begin"), at(name + ".end")};
}

class ServerTrace : public DrivenWindow {
 protected:
  ServerTrace() { open(guest_trace(kServer)); }

  void filter_tracks(const QString& text) {
    press(Qt::Key_F, Qt::ShiftModifier);
    press(Qt::Key_A, Qt::ControlModifier);
    type(text);
  }

  void click_tab(const char* bar, int tab) { click(find(bar), find<QTabBar>(bar)->tabRect(tab).center()); }

  void drag_over(TimeRange range) {
    const Scene scene = timeline().scene();
    const int y = scene.ruler.center().y();
    drag({qRound(scene.x_of(range.begin)), y}, {qRound(scene.x_of(range.end)), y});
  }

  // Pans and zooms until the view is within the range, and has a fifth of it or more.
  void view_by_keys(TimeRange range) {
    press(Qt::Key_0);
    const auto middle = [](TimeRange one) { return one.begin + length(one) / 2; };
    for (int keys = 0; session->view().begin < range.begin || session->view().end > range.end; ++keys) {
      ASSERT_LT(keys, 100);
      const Duration off = middle(range) - middle(session->view());
      const TimeRange before = session->view();
      if (abs(off) > length(before) / 10) press(off > 0s ? Qt::Key_D : Qt::Key_A);
      if (session->view() == before) press(Qt::Key_W);
    }
    ASSERT_GE(length(session->view()), length(range) / 5);
  }

  void expect_the_mutex_wait() const {
    EXPECT_THAT(title(), StartsWith("reader " + planted(kServer, "wait_for_mutex.tid") +
                                    ": waiting for a kernel lock"));
    const Duration waited = length(session->focus().value().range.value());
    EXPECT_THAT(waited, AllOf(testing::Gt(250ms), testing::Le(planted_length("wait_for_mutex.duration_ns"))));
  }

  void expect_the_path_through_the_holder() const {
    EXPECT_THAT(column_of("details").at(2),
                HasSubstr("holder " + planted(kServer, "wait_for_mutex.holder_tid") + " sleeping"));
    EXPECT_THAT(row_labels(), AllOf(Contains("holder"), Contains("reader"), Not(Contains("logger"))));
  }

  void expect_the_slow_fsync() const {
    EXPECT_THAT(title(), AllOf(StartsWith("archiver "), HasSubstr(": fsync for ")));
    EXPECT_GE(length(session->focus().value().range.value()), planted_length("disk.delay_ns"));
    EXPECT_THAT(column_of("details"), Contains("Arguments and result"));
  }

  void expect_the_request_under(TimeRange call) const {
    EXPECT_THAT(title(), StartsWith("nullb0: write for "));
    const TimeRange request = session->focus().value().range.value();
    EXPECT_TRUE(call.contains(request.begin) && call.contains(request.end));
    EXPECT_THAT(length(request), AllOf(testing::Ge(planted_length("disk.delay_ns")), testing::Lt(200ms)));
    EXPECT_THAT(row_labels(), Contains("nullb0"));
  }

  // Each service works for 80 ms in every 100.
  void expect_the_services_to_have_changed_places() const {
    const std::vector<std::string> names = column_of("range"), changes = column_of("range", 4);
    ASSERT_THAT(std::span(names).first(2), testing::UnorderedElementsAre("batch.service", "web.service"));
    for (size_t row = 0; row < 2; ++row)
      EXPECT_NEAR(std::stod(changes[row]), names[row] == "batch.service" ? 75 : -75, 25);
  }

  void write_note(const QString& text) {
    press(Qt::Key_N);
    answer_dialog(text);
  }

  // What each pixel of a thread's row shows, at the same times in every trace.
  QImage picture_of_thread(Tid tid, TimeRange range) {
    filter_tracks(QString::number(raw(tid)));
    session->set_focus(std::nullopt);
    session->select({});
    session->jump_to(range);
    window->settle();
    const Scene scene = timeline().scene();
    const PlacedRow& placed = scene.rows.back();
    EXPECT_EQ(placed.row->task.tid, tid);
    QImage picture = timeline().grab(scene.lanes_of(placed).spans | scene.lanes_of(placed).calls).toImage();
    // The ruler counts from each trace's own start, so its lines differ.
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = 0; x < picture.width(); ++x) {
        if (picture.pixelColor(x, y).lightness() > 235) picture.setPixelColor(x, y, Qt::white);
      }
    }
    return picture;
  }

  void expect_the_same_picture_in_a_redacted_copy(const std::function<void()>& ask_to_save) {
    const TimeRange range = session->selection().range;
    const Tid reader{std::stoi(planted(kServer, "wait_for_mutex.tid"))};
    EXPECT_TRUE(session->has_unsaved_notes());
    ask_to_save();
    choose_file(folder / "public.kreel");
    EXPECT_FALSE(session->has_unsaved_notes());
    // Pseudonyms are longer than names, and would widen the labels.
    const QPoint edge = timeline().scene().tracks.topLeft() + QPoint(-3, 10);
    drag(edge, edge + QPoint(20, 0));
    const TimeRange inside{range.begin + 1ms, range.end - 1ms};
    const QImage before = picture_of_thread(reader, inside);
    EXPECT_EQ(before.pixelColor(before.width() / 2, 1), session->theme().lock);

    press(Qt::Key_O, Qt::ControlModifier);
    choose_file(folder / "public.kreel");
    EXPECT_THAT(session->notes(), ElementsAre(Annotation{range, "stalls here"}));
    EXPECT_TRUE(picture_of_thread(reader, inside) == before);
    EXPECT_THAT(row_labels(), Not(Contains("reader")));
    press(Qt::Key_N, Qt::ShiftModifier);
    EXPECT_EQ(title(), "stalls here");
  }

  const Time mutex_begin = time_from_ns(std::stoll(planted(kServer, "wait_for_mutex.start_ns")));
};

TEST_F(ServerTrace, TheMouseFindsWhyAThreadWasSlowBehindAMutex) {
  click(find("track_filter"), {20, 10});
  type("reader");
  click(&timeline(), point_on("reader", mutex_begin + 150ms));
  expect_the_mutex_wait();
  click(find("critical_path"), {10, 10});
  expect_the_path_through_the_holder();
  click_row("details", 2);
  EXPECT_THAT(title(), StartsWith("holder "));
  EXPECT_THAT(column_of("details"), Contains("plant_hold_mutex"));
}

TEST_F(ServerTrace, TheKeysFindWhyAThreadWasSlowBehindAMutex) {
  filter_tracks("reader");
  press(Qt::Key_Down);
  press(Qt::Key_Return);
  expect_the_mutex_wait();
  press(Qt::Key_M);
  press(Qt::Key_I);
  EXPECT_THAT(column_of("details").at(1), AllOf(HasSubstr("kernel-lock"), HasSubstr("holder")));
  press(Qt::Key_C);
  expect_the_path_through_the_holder();
  press(Qt::Key_Escape);
  EXPECT_THAT(row_labels(), Not(Contains("holder")));
}

TEST_F(ServerTrace, TheMouseFindsTheSlowestFsyncAndTheRequestUnderIt) {
  click_dock_tab("Latency");
  EXPECT_THAT(column_of("longest"), Not(Contains("clock_nanosleep")));
  click_row("statistics", row_with("statistics", "fsync"));
  expect_the_slow_fsync();
  EXPECT_THAT(column_of("longest"), AllOf(testing::Each("fsync"), testing::SizeIs(testing::Gt(10U))));
  const TimeRange call = *session->focus()->range;
  click_row("details", row_with("details", "nullb0: write"));
  expect_the_request_under(call);

  // Both are also on their tracks.
  const TimeRange request = *session->focus()->range;
  press(Qt::Key_Escape);
  click(&timeline(), point_on("nullb0", request.begin + 50ms));
  expect_the_request_under(call);
  click_row("details", row_with("details", "Queued by archiver"));
  const QPoint under_the_states = point_on("archiver", request.begin + 50ms) + QPoint(0, 10);
  EXPECT_THAT(tooltip_at(&timeline(), under_the_states),
              AllOf(HasSubstr("fsync for "), HasSubstr("waiting for a disk")));
  click(&timeline(), under_the_states);
  expect_the_slow_fsync();
}

TEST_F(ServerTrace, TheKeysFindTheSlowestFsyncAndTheRequestUnderIt) {
  press(Qt::Key_5, Qt::ControlModifier);
  go_down_to("statistics", "fsync");
  press(Qt::Key_Return);
  expect_the_slow_fsync();
  const TimeRange call = *session->focus()->range;
  press(Qt::Key_2, Qt::ControlModifier);
  go_down_to("details", "nullb0: write");
  press(Qt::Key_Return);
  expect_the_request_under(call);
}

TEST_F(ServerTrace, TheMouseComparesWhoUsedTheCpuInTwoRanges) {
  drag_over(planted_phase("first"));
  const std::vector<std::string> details = column_of("details");
  EXPECT_THAT(details.at(static_cast<size_t>(row_with("details", "CPU time by cgroup")) + 1),
              HasSubstr("web.service"));
  click_dock_tab("Range");
  click_tab("range_table", 5);
  EXPECT_EQ(column_of("range").at(0), "renderer");
  click(find("hold"), {10, 10});
  drag_over(planted_phase("second"));
  click_tab("range_table", 3);
  expect_the_services_to_have_changed_places();
}

TEST_F(ServerTrace, TheKeysCompareWhoUsedTheCpuInTwoRanges) {
  view_by_keys(planted_phase("first"));
  press(Qt::Key_V);
  press(Qt::Key_K);
  press(Qt::Key_O);
  press(Qt::Key_H);
  filter_tracks("-cpu, -nullb0");
  EXPECT_THAT(row_labels(), AllOf(Contains("renderer"), Not(Contains("indexer"))));
  view_by_keys(planted_phase("second"));
  press(Qt::Key_V);
  press(Qt::Key_9, Qt::ControlModifier);
  for (int tab = 0; tab < 3; ++tab) press(Qt::Key_Right);
  expect_the_services_to_have_changed_places();
}

TEST_F(ServerTrace, TheMouseLeavesANoteAndSavesARedactedRangeThatLooksTheSame) {
  drag_over({mutex_begin - 100ms, mutex_begin + 400ms});
  click_menu("&Selection", "Add or change a &note…");
  answer_dialog("stalls here");
  expect_the_same_picture_in_a_redacted_copy([&] {
    click_menu("&File", "Save the selection, re&dacted…");
    answer_question_later("&Keep the words");
  });
}

TEST_F(ServerTrace, TheKeysLeaveANoteAndSaveARedactedRangeThatLooksTheSame) {
  filter_tracks("reader");
  for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Return, Qt::Key_F, Qt::Key_V}) press(key);
  write_note("stalls here");
  expect_the_same_picture_in_a_redacted_copy([&] {
    press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    answer_question_later("&Keep the words");
  });
}

TEST_F(ServerTrace, ANoteIsRedactedUnlessItsWordsAreKeptAndIsNotLostUnasked) {
  write_note("on db-prod-3");
  press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
  answer_question_later("&Replace them");
  choose_file(folder / "public.kreel");
  const std::vector<Annotation> saved = read_annotations(TraceReader::open(folder / "public.kreel"));
  ASSERT_EQ(saved.size(), 1U);
  EXPECT_THAT(saved[0].text, Not(HasSubstr("db-prod")));
  answer_question_later("Cancel");
  EXPECT_FALSE(window->close());
  reactivate();
  press(Qt::Key_Delete);
  EXPECT_TRUE(window->close());
}

TEST_F(ServerTrace, ARowOfAQueryLeadsToTheTimelineAndAMistakeIsExplained) {
  press(Qt::Key_0, Qt::ControlModifier);
  type("SELECT * FROM slices WHERE comm = 'reader' AND state = 'D' ORDER BY duration_ns DESC");
  click_row("sql", 0);
  EXPECT_THAT(row_labels(), Contains("reader"));
  EXPECT_TRUE(session->view().contains(mutex_begin + 150ms));
  EXPECT_LT(length(session->view()), 500ms);
  press(Qt::Key_B);
  EXPECT_THAT(title(), StartsWith("holder "));
  press(Qt::Key_0, Qt::ControlModifier);
  press(Qt::Key_A, Qt::ControlModifier);
  type("SELECT * FROM slice");
  EXPECT_THAT(visible_text(), HasSubstr("no such table"));
}

TEST_F(ServerTrace, CallsAreNamedInTheEventsAndFoundByName) {
  press(Qt::Key_Slash);
  type("fsync");
  EXPECT_THAT(column_of("events", 4),
              AllOf(Contains("fsync(fd=3)"), Contains("fsync = 0"), Not(Contains(StartsWith("NR ")))));
}

TEST_F(ServerTrace, ThreadsAreUnderTheirServices) {
  filter_tracks("db.service");
  EXPECT_THAT(row_labels(), testing::IsSupersetOf({"db.service", "logger", "archiver"}));
  EXPECT_THAT(row_labels(), Not(Contains("renderer")));
}

}  // namespace
}  // namespace kreel::gui
