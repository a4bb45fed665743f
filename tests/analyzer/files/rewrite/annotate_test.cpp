#include <gmock/gmock.h>

#include "analyzer/files/rewrite/annotate_stage.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class AnnotatedTrace : public testing::Test {
 protected:
  static Annotation note(Duration begin, Duration end, std::string text) {
    return {{test::TraceBuilder::kStart + begin, test::TraceBuilder::kStart + end}, std::move(text)};
  }

  static void annotate(const std::string& from, const std::string& to, std::vector<Annotation> notes) {
    Annotate stage(std::move(notes));
    save_trace(TraceReader::open(from), from, to, std::array<Rewrite*, 1>{&stage});
  }

  AnnotatedTrace() {
    made.declare("test:tick", "n");
    for (int i = 0; i < 100; ++i) made.at(i * 10ms).add("test:tick");
    annotate(made.finish(1s), path,
             {note(900ms, 900ms, "late"), note(100ms, 600ms, "<b>long</b>"), note(0ms, 50ms, "early")});
  }

  test::TraceBuilder made;
  test::TempDir folder;
  const std::string path = folder / "noted.kreel", copy = folder / "copy.kreel";
};

TEST_F(AnnotatedTrace, ACutKeepsThePartOfEachNoteThatIsInIt) {
  ASSERT_EQ(test::kreel({"cut", "--from", "500ms", "--comm", "test", "-o", copy, path}).status, 0);
  EXPECT_THAT(read_annotations(TraceReader::open(copy)),
              ElementsAre(note(500ms, 600ms, "<b>long</b>"), note(900ms, 900ms, "late")));
}

TEST_F(AnnotatedTrace, NewNotesReplaceTheOldAndNoEventIsLost) {
  annotate(path, copy, {note(1s, 1s, "at the very end")});
  EXPECT_THAT(read_annotations(TraceReader::open(copy)), ElementsAre(note(1s, 1s, "at the very end")));
  EXPECT_EQ(test::kreel_json({"info", copy}).at("events"), 100);
}

TEST_F(AnnotatedTrace, TheReportShowsTheNotesAsText) {
  ASSERT_EQ(test::kreel({"report", "--to", "700ms", "-o", folder / "report.html", path}).status, 0);
  EXPECT_THAT(
      test::read_file(folder / "report.html"),
      testing::AllOf(HasSubstr("&#60;b&#62;long"), HasSubstr(">early<"), testing::Not(HasSubstr(">late<"))));
}

}  // namespace
}  // namespace kreel::analyzer
