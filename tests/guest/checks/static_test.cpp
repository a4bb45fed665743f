// The traces of the static recorder, replayed on the host.
#include <gmock/gmock.h>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

TEST(StaticRecorder, RecordsAPlantedLeakExactlyWithNoLibraryInReach) {
  KREEL_SCENARIO(run, "static");
  const Json leaks = kreel_json({"kmemleak", run.trace()}).at("leaks");
  EXPECT_THAT(leaks.at(0).at("stack").dump(), HasSubstr(run.text("leak_kmalloc.function")));
  EXPECT_EQ(leaks.at(0).at("objects"), run.number("leak_kmalloc.objects"));
  EXPECT_EQ(leaks.at(0).at("bytes"), run.number("leak_kmalloc.bytes"));
  EXPECT_THAT(leaks.dump(), testing::Not(HasSubstr("plant_decoy")));
  EXPECT_EQ(kreel_json({"info", run.trace()}).at("complete"), true);
}

TEST(StaticRecorder, LoadsBpfPrograms) {
  KREEL_SCENARIO(run, "static");
  if (!run.has("bpf.writes")) GTEST_SKIP() << "the BPF programs were not built";
  const Json report = kreel_json({"maps", "--name", "writes", run.file("bpf.kreel")});
  EXPECT_EQ(report.at("entries").at(0).at("value"), run.number("bpf.writes"));
}

TEST(StaticRecorder, ExplainsAMistake) {
  KREEL_SCENARIO(run, "static");
  EXPECT_EQ(run.number("misspelt.status"), 2);
  EXPECT_THAT(read_file(run.file("misspelt.err")), HasSubstr("sched:sched_switch"));
}

TEST(StaticRecorder, FindsTheCLibraryOfACommandThoughItMapsNoneItself) {
  KREEL_SCENARIO(run, "static");
  const Json leaks = kreel_json({"kmemleak", run.file("malloc.kreel")}).at("leaks");
  const auto is_planted = [](const Json& row) {
    return row.at("objects") == 137 && row.at("bytes") == 137 * 200;
  };
  EXPECT_EQ(std::count_if(leaks.begin(), leaks.end(), is_planted), 1) << leaks;
}

}  // namespace
}  // namespace kreel::test
