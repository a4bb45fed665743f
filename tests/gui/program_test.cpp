// kreel-gui as a program: its arguments, and a session on a real X server.
#include <gmock/gmock.h>

#include <QImage>

#include "driven_window.h"
#include "format/file/read/trace_reader.h"
#include "support/process.h"

namespace kreel::gui {
namespace {

using testing::HasSubstr;

class GuiProgram : public testing::Test {
 protected:
  // With no display, and settings of its own.
  test::Outcome run(const std::string& command) const {
    return test::shell("cd '" + folder.path() +
                       "' && unset DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM && export XDG_CONFIG_HOME=$PWD "
                       "XDG_RUNTIME_DIR=$PWD TRACE='" +
                       guest_trace("timeline-tour") + "' && " + command);
  }
  QImage picture(const std::string& name) const { return QImage(QString::fromStdString(folder / name)); }

  test::TempDir folder;
};

TEST_F(GuiProgram, AScreenshotNeedsNoDisplayAndFollowsItsOptions) {
  const test::Outcome outcome = run(R"(kreel-gui "$TRACE" --screenshot all.png &&
      QT_QPA_PLATFORM=offscreen kreel-gui --from 1s --to 2s --screenshot part.png "$TRACE" &&
      QT_SCALE_FACTOR=2 kreel-gui "$TRACE" --palette dark --window-size 1000x700 --screenshot dark.png)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(picture("all.png").size(), QSize(1366, 768));
  const QRect tracks(200, 150, 700, 200);
  EXPECT_FALSE(picture("part.png").copy(tracks) == picture("all.png").copy(tracks));
  EXPECT_EQ(picture("dark.png").size(), QSize(2000, 1400));
  EXPECT_LT(picture("dark.png").pixelColor(1000, 10).lightness(), 80);
  EXPECT_GT(picture("all.png").pixelColor(1000, 5).lightness(), 200);
}

TEST_F(GuiProgram, AFolderOfPartsLooksLikeThePartsNamedOneByOne) {
  const test::Outcome outcome = run(R"(mkdir parts &&
      kreel cut --to 2s -o parts/a.kreel "$TRACE" && kreel cut --from 4s -o parts/b.kreel "$TRACE" &&
      kreel-gui parts --screenshot folder.png && kreel-gui parts/b.kreel parts/a.kreel --screenshot both.png &&
      kreel-gui parts/a.kreel --screenshot first.png)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const QRect tracks(200, 150, 700, 200);
  EXPECT_TRUE(picture("folder.png").copy(tracks) == picture("both.png").copy(tracks));
  EXPECT_FALSE(picture("folder.png").copy(tracks) == picture("first.png").copy(tracks));
}

TEST_F(GuiProgram, BadInputGetsOneClearLineAndNoPicture) {
  const std::tuple<const char*, int, const char*> cases[] = {
      {"kreel-gui missing.kreel --screenshot out.png", 1, "missing.kreel"},
      {"mkfifo pipe && kreel-gui pipe --screenshot out.png", 1, "is a pipe"},
      {R"(kreel-gui "$TRACE" --from 1h --screenshot out.png)", 2, "select nothing"},
      {R"(kreel-gui "$TRACE" --panel flames --screenshot out.png)", 2, "no panel 'flames'"},
      {R"(cp "$TRACE" own && kreel-gui own --screenshot own)", 2, "own"},
      {R"(kreel-gui "$TRACE" missing.kreel --screenshot out.png)", 1, "missing.kreel"},
      {"kreel-gui --finding 1 --screenshot out.png", 2, "name its FILE"},
      {R"(kreel-gui "$TRACE")", 1, "no display"}};
  for (const auto& [command, status, words] : cases) {
    const test::Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_TRUE(picture("out.png").isNull());
  }
}

TEST_F(GuiProgram, UnderXvfbARangeIsSelectedWithTheMouseAndSavedWithTheKeys) {
  const test::Outcome outcome =
      run("xvfb-run --auto-servernum --server-args='-screen 0 1366x768x24 -nolisten tcp' timeout 300 '" +
          test::source_path("tests/gui/x_session") + "' \"$TRACE\" part.kreel");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const TraceStatus whole = TraceReader::open(guest_trace("timeline-tour")).status();
  const TraceStatus part = TraceReader::open(folder / "part.kreel").status();
  // The drag covers about a quarter of the tracks' width.
  EXPECT_GT(part.begin, whole.begin);
  EXPECT_NEAR(static_cast<double>((part.end - part.begin).count()) /
                  static_cast<double>((whole.end - whole.begin).count()),
              0.25, 0.08);
}

}  // namespace
}  // namespace kreel::gui
