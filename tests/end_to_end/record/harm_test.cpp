// What the recorder must not do to the programs that it watches, or store of them.
#include <csignal>

#include "recorder.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

std::string in_workload(const std::string& probe, const std::string& arguments = "") {
  return probe + "@\"" + workload_path("awkward_calls") + "\"" + arguments;
}

TEST_F(Recorder, AReturnProbeThatCouldKillIsRefusedUnlessTheUserInsists) {
  const Arguments probe{"-e", in_workload("uretprobe:known_thrower")};
  const Arguments command{"--", "sh", "-c",
                          "touch " + folder / "ran" + "; " + workload_path("awkward_calls") + " throw"};
  const Outcome refused = run(recorder(probe + command));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("exception"), HasSubstr("--unsafe-return-probes")));
  EXPECT_FALSE(exists(folder / "ran"));

  EXPECT_EQ(run(recorder(Arguments{"-e", in_workload("uprobe:known_thrower")} + command)).status, 0);
  // The danger is real.
  EXPECT_EQ(run(recorder(probe + Arguments{"--unsafe-return-probes"} + command)).status, 128 + SIGABRT);
}

TEST_F(Recorder, OfABulkFreeOnlyTheEntriesAreStored) {
#ifndef __x86_64__
  GTEST_SKIP() << "the probe names the registers of x86-64";
#endif
  const std::string probe = in_workload("uprobe:known_bulk_free", "(count=%di, objects=+0(%si):x64[64])");
  ASSERT_EQ(run(recorder({"-e", probe, "--", workload_path("awkward_calls"), "bulk", "3"})).status, 0);
  std::vector<uint64_t> expected(64);
  std::ranges::copy(std::array{1, 2, 3}, expected.begin());
  EXPECT_EQ(events("uprobe:known_bulk_free").at(0).at("fields").at("objects"), Json(expected));
}

}  // namespace
}  // namespace kreel::test
