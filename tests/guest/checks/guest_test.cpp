// The guest's own checks: other checks trust its truth, so that is compared with perf and the kernel.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "guest/scenario.h"
#include "support/process.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::int64_t kMillisecond = 1'000'000;

TEST(GuestModule, LeaksAsManyObjectsAsPerfCounts) {
  KREEL_SCENARIO(run, "selftest-memory");
  EXPECT_EQ(run.number("leak_kmalloc.objects"), run.number("perf.kmem:kmalloc"));
  EXPECT_EQ(run.number("leak_cache.objects"), run.number("perf.kmem:kmem_cache_alloc"));
  EXPECT_EQ(run.number("leak_percpu.objects"), run.number("perf.percpu:percpu_alloc_percpu"));
  EXPECT_EQ(run.number("leak_pages.objects"), run.number("perf.kmem:mm_page_alloc"));
  EXPECT_EQ(run.number("leak_some.allocations") - run.number("leak_some.objects"),
            run.number("perf.kmem:kfree"));
}

// The scenario's filters let perf count only objects of these sizes.
TEST(GuestModule, ReportsTheBytesThatTheTracepointsGive) {
  KREEL_SCENARIO(run, "selftest-memory");
  EXPECT_EQ(run.number("leak_kmalloc.bytes"), run.number("perf.kmem:kmalloc") * 256);
  EXPECT_EQ(run.number("leak_cache.bytes"), run.number("perf.kmem:kmem_cache_alloc") * 264);
  EXPECT_EQ(run.number("leak_percpu.bytes"), run.number("perf.percpu:percpu_alloc_percpu") * 88);
}

TEST(GuestModule, SpreadsASteadyLeakOverTime) {
  KREEL_SCENARIO(run, "selftest-memory");
  EXPECT_GE(run.number("leak_cache.duration_ns"), 60 * 2 * kMillisecond);
}

TEST(GuestModule, CachesKeepTheirOwnNames) {
  KREEL_SCENARIO(run, "selftest-memory");
  EXPECT_GE(run.number("slabinfo.plant_warm"), run.number("fill_cache_once.objects"));
}

TEST(GuestModule, DecoysDrawNoWarningFromTheKernel) {
  KREEL_SCENARIO(run, "selftest-memory");
  EXPECT_EQ(run.number("kernel.warnings"), 0);
}

TEST(GuestModule, ASpinIsASoftLockupToTheKernel) {
  KREEL_SCENARIO(run, "selftest-stalls");
  EXPECT_EQ(run.number("kernel.soft_lockup.cpu"), run.number("preempt_off.cpu"));
  EXPECT_EQ(run.number("kernel.soft_lockup.tid"), run.number("preempt_off.tid"));
  EXPECT_EQ(run.text("kernel.soft_lockup.comm"), "spinner");
  EXPECT_GE(run.number("preempt_off.duration_ns"), 6000 * kMillisecond);
  EXPECT_EQ(run.number("kernel.warnings"), 0);
}

TEST(GuestModule, AHungTaskIsHungToTheKernel) {
  KREEL_SCENARIO(run, "selftest-stalls");
  EXPECT_EQ(run.text("state_while_hung"), "D");
  EXPECT_EQ(run.number("kernel.hung_task.tid"), run.number("hang.tid"));
}

TEST(Guest, UndoesWhatAScenarioChanged) {
  KREEL_SCENARIO(untidy, "selftest-tidy-1");
  KREEL_SCENARIO(next, "selftest-tidy-2");
  EXPECT_EQ(next.text("hostname"), "guest");
  EXPECT_EQ(next.number("watchdog_thresh"), 10);
  EXPECT_EQ(next.text("online_cpus"), "0-1");
  EXPECT_EQ(next.text("leftovers"), "");
}

TEST(Guest, KillingQemuKeepsOnlyWhatReachedTheDisk) {
  KREEL_SCENARIO(cut, "selftest-power-cut");
  const std::string written = run({"seq", "1000"}).out;
  EXPECT_EQ(read_file(cut.file("synced")), written);
  EXPECT_NE(run({"cat", cut.file(".") + "/unsynced"}).out, written);
}

TEST(Guest, APanicLeavesTheDiskAndTheKernelsMessage) {
  KREEL_SCENARIO(panic, "selftest-panic");
  EXPECT_EQ(read_file(panic.file("synced")), run({"seq", "1000"}).out);
  EXPECT_EQ(panic.number("kernel.soft_lockup.tid"), panic.number("preempt_off_forever.tid"));
  EXPECT_EQ(panic.number("kernel.soft_lockup.cpu"), panic.number("preempt_off_forever.cpu"));
}

class GuestResults : public testing::Test {
 protected:
  void write(const std::string& name, std::string_view content) {
    mkdir((results_ / "selftest-memory").c_str(), 0700);
    write_file(results_ / ("selftest-memory/" + name), content);
  }
  Scenario open() const { return {"selftest-memory", results_.path()}; }

  TempDir results_;
};

TEST_F(GuestResults, AFailedScenarioFailsItsChecksWithItsLog) {
  write("status", "failed: exit status 1\n");
  write("log", "no such event");
  EXPECT_THAT([&] { open(); }, ThrowsMessage<std::runtime_error>(HasSubstr("no such event")));
}

TEST_F(GuestResults, AnAbsentScenarioSkipsButAMisspeltOneFails) {
  EXPECT_THAT(open().skip_reason(), HasSubstr("not among"));
  EXPECT_THROW(Scenario("selftest-memroy", results_.path()), std::runtime_error);
}

TEST_F(GuestResults, AFactThatIsMissingRepeatedOrNoNumberIsAnError) {
  write("truth", "once=-7\ntwice=1\ntwice=2\nword=3 s\n");
  const Scenario kept = open();
  EXPECT_FALSE(kept.fresh());
  EXPECT_EQ(kept.number("once"), -7);
  for (const char* key : {"never", "twice", "word"}) EXPECT_THROW(kept.number(key), std::runtime_error);
}

}  // namespace
}  // namespace kreel::test
