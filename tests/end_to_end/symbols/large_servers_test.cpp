// Names at the default budget on a machine with very many processes, mappings and generated functions.
#include "support/rows.h"
#include "workshop.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

const Names kMark{"planted_inner", "planted_outer"};

class LargeServer : public Workshop {
 protected:
  void SetUp() override {
    Workshop::SetUp();
    if (!IsSkipped()) build_crowd();
  }

  // The shell can outlive its test, so it also ends when the folder goes.
  static std::string waits_for(const std::string& name) {
    return "shell 'while test -e \"$PWD\" && ! test -e " + name + "; do sleep 0.05; done' ";
  }
  // The program's perf map goes with its /tmp.
  Outcome record_in_own_tmp(const std::string& steps, const std::string& options = "") const {
    return record(options + " -- unshare -m sh -c 'mount -t tmpfs none /tmp; exec bin/crowd " + steps +
                  " shell \"sleep 2\"'");
  }
  Json gaps(const std::string& reason) const {
    return rows_with(kreel_json({"info", folder_ / "trace.kreel"}).at("gaps"), {{"reason", reason}});
  }
  void expect_each_generated_named(size_t count, size_t but_first = 0) const {
    const std::vector<Names> found = stacks();
    ASSERT_THAT(found, SizeIs(count));
    size_t wrong = 0;
    for (size_t i = but_first; i < count; ++i) wrong += found[i].at(0) != "generated_" + std::to_string(i);
    EXPECT_EQ(wrong, 0U);
    EXPECT_THAT(gaps("unnamed"), IsEmpty());
  }
};

class CrowdedServer : public LargeServer, public testing::WithParamInterface<const char*> {};

TEST_P(CrowdedServer, ALaterProgramIsNamed) {
  record(std::string("-- bin/crowd ") + GetParam() +
         " shell 'sleep 1; bin/crowd mark shell \"sleep 0.1\"' mark");
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMark), HasFrames(kMark)));
  EXPECT_THAT(gaps("unnamed"), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Crowds, CrowdedServer,
                         testing::Values("map 60 crowd 10000 0", "crowd 2000 60", "map 8000",
                                         "map 2000 crowd 500 0"));

TEST_F(LargeServer, TenThousandProcessesFromBeforeTheRecordingLeaveRoom) {
  Process server({"sh", "-c",
                  "cd " + folder_.path() + "; exec bin/crowd crowd 10000 30 shell 'touch crowded' " +
                      waits_for("go") +
                      "shell 'bin/crowd mark shell \"sleep 0.1\"' mark shell 'touch marked' disperse"});
  await("crowded");
  start_recorder("-a");
  create("go");
  await("marked");
  EXPECT_THAT(stop_recorder().err, Not(HasSubstr("left out")));
  EXPECT_THAT(stacks_without_binaries(), ElementsAre(HasFrames(kMark), HasFrames(kMark)));
  EXPECT_EQ(server.wait().status, 0);
}

TEST_F(LargeServer, NamesMissedInAShortageAreToldOfAndComeBackAfterIt) {
  // The second program starts while the table is full, loses its parent, and goes on marking. A large process
  // that does not fit leaves some room, which the small ones after it take.
  const auto record_shortage = [&](const std::string& round) {
    const std::string late = "late" + round, told = "told" + round, end = "end" + round;
    std::string marks;
    for (int i = 0; i < 300; ++i) marks += "mark shell 'test -e " + end + " || sleep 0.3' ";
    write_file(folder_ / "late.sh", "exec bin/crowd shell 'touch " + late + "' " + marks);
    sh("rm -f ready trace.kreel");
    start_recorder(
        "--max-memory 24M --control socket -- bin/crowd crowd 600 400 crowd 400 1 shell 'sh late.sh &' " +
        waits_for(told) + "disperse " + waits_for(end));
    await(late);
    EXPECT_TRUE(eventually([&] { return recorder_->err().find("names of tasks") != std::string::npos; }));
    EXPECT_THAT(sh("kreel ctl status --control socket").out, HasSubstr("names of tasks"));
    create(told);
    // The recorder reads /proc again only as fast as its budget allows, so a slow machine takes longer.
    EXPECT_TRUE(
        eventually([&] { return replay("trace trace.kreel").out.find("planted_outer") != std::string::npos; },
                   std::chrono::seconds(90)));
    create(end);
    EXPECT_EQ(recorder_->wait().status, 0);
  };
  // Now and then the second program is named from the start. That is right too, but shows no recovery.
  for (const char* round : {"1", "2", "3"}) {
    record_shortage(round);
    if (!testing::Value(stacks().front(), HasFrames(kMark))) break;
  }
  EXPECT_THAT(stacks().front(), Not(HasFrames(kMark)));
  EXPECT_GT(gaps("unnamed").at(0).at("affected"), 0);
  EXPECT_THAT(replay("trace trace.kreel").err, HasSubstr("--max-memory"));
}

TEST_F(LargeServer, EveryOneOfManyGeneratedFunctionsIsNamed) {
  record_in_own_tmp("generate 60000");
  expect_each_generated_named(60'000);
}

TEST_F(LargeServer, SoAreThoseThatAreListedOnlyAtTheEnd) {
  record_in_own_tmp("generate-unlisted 20000");
  expect_each_generated_named(20'000);
}

TEST_F(LargeServer, OneOfManyGeneratedFunctionsStillLosesItsNameWhenItsPlaceIsReused) {
  record_in_own_tmp("generate 60000 shell \"sleep 1\" replace-first");
  expect_each_generated_named(60'000, 1);
  EXPECT_THAT(stacks().at(0).at(0), testing::StartsWith("perf-"));
}

TEST_F(LargeServer, APerfMapThatIsTooLongToReadIsToldOf) {
  record_in_own_tmp("shell \"truncate -s 257M /tmp/perf-\\$PPID.map\" generate 10");
  EXPECT_EQ(gaps("unnamed").at(0).at("affected"), 10);
}

TEST_F(LargeServer, AProcessWhoseFirstThreadHasExitedIsNamed) {
  Process server({"sh", "-c",
                  "cd " + folder_.path() +
                      "; exec bin/crowd leave-main shell 'sleep 0.2; rm bin/crowd; touch left' " +
                      waits_for("go") + "mark shell 'touch marked' " + waits_for("end")});
  await("left");
  start_recorder("-p " + std::to_string(server.pid()));
  create("go");
  await("marked");
  stop_recorder();
  EXPECT_THAT(stacks(), ElementsAre(HasFrames(kMark)));
  sh("kreel-record -q --preset malloc -d 100ms -o malloc.kreel -p " + std::to_string(server.pid()));
}

TEST_F(LargeServer, StacksThatAreTooDeepShareOneMarkedRoot) {
  for (const std::string way : {"fp", "dwarf,1K"}) {
    record("--call-graph " + way + " -- bin/crowd deep 500 deep 600 deep 2 shell 'sleep 0.1'");
    const std::vector<Names> found = stacks();
    ASSERT_THAT(found, SizeIs(3));
    EXPECT_THAT(found, Each(HasFrames(kMark)));
    EXPECT_EQ(found[0].back(), "[truncated]") << way;
    EXPECT_EQ(found[1].back(), "[truncated]") << way;
    if (way == "fp") EXPECT_THAT(found[2], Not(Contains("[truncated]")));
  }
  sh("kreel-record -q -e '" + std::string(kMarks) +
     "' -- bin/crowd deep 500; kreel redact -o redacted.kreel trace.kreel");
  EXPECT_EQ(stacks("redacted.kreel").at(0).back(), "[truncated]");
}

}  // namespace
}  // namespace kreel::test
