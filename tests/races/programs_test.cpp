// The programs' threads. A race ends a program with the status 66, and a report on its standard error.
#include <gmock/gmock.h>
#include <unistd.h>

#include "support/process.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Programs : public testing::Test {
 protected:
  std::string here(const std::string& command) const {
    const Outcome outcome = shell("set -e; cd " + folder.path() + "; " + command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("ThreadSanitizer")));
    return outcome.out;
  }

  TempDir folder;
};

TEST_F(Programs, ChunksAreDecodedAndScannedForSqlOnOtherThreads) {
  TraceBuilder trace;
  trace.options.chunk_bytes = 256 << 10;
  trace.options.dictionary_bytes = 256 << 10;
  trace.declare("test:step", "number");
  for (int i = 0; i < 40'000; ++i) {
    trace.at(1us * i).cpu(i % 4).task(100 + i / 50, "worker").stack({"f" + std::to_string(i / 100), "main"});
    trace.add("test:step", {{"number", i}});
  }
  const std::string path = trace.finish(1s);
  EXPECT_EQ(here("kreel trace --no-stacks " + path + " | grep -c test:step"), "40000\n");
  EXPECT_THAT(here("kreel sql --csv " + path +
                   " 'select count(*) from (select number from step limit 3) join step using (number)'"),
              testing::EndsWith("\n3\n"));
}

class Recording : public Programs {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }

  std::string calls_in(const std::string& trace) const {
    return here("kreel trace --no-stacks -e syscalls:sys_enter_lseek " + trace + " | grep -c lseek");
  }

  const std::string recorder = "kreel-record -e 'syscalls:sys_enter_lseek/fd==777777/' --flush 50ms ";
};

TEST_F(Recording, DrainingSymbolsCountersAndControlWorkAtOnce) {
  here(recorder +
       "--threads 2 -g --preset counters,stat,profile --counter-interval 50ms --count-interval 50ms "
       "--control socket -- sh -c 'known_calls calls 1000 thread 1000 child 1000 churn 20 300 spin 300; "
       "kreel ctl --control socket mark here; kreel ctl --control socket status; known_calls calls 1000'");
  EXPECT_EQ(calls_in("trace.kreel"), "4020\n");  // each churned process makes one too
}

TEST_F(Recording, TaskStatesAreReadWhileARingIsWritten) {
  here(recorder + "--preset lockup --max-size 1M -o ring.kreel -- known_calls calls 500 spin 1200 calls 500");
  EXPECT_EQ(calls_in("ring.kreel"), "1000\n");
}

TEST_F(Recording, ThreadsAreSampledWhileTheLevelChanges) {
  here(recorder + "--preset default -a -o levels.kreel -- sh -c 'timeout 1 ping_pong; planted_waits'");
  EXPECT_THAT(here("kreel info levels.kreel"), HasSubstr("floor for"));
}

TEST_F(Recording, AFlightRecorderWritesASnapshotWhileItRecords) {
  here(recorder +
       "--flight -o trace.kreel --threads 2 --control socket -- sh -c "
       "'known_calls calls 700; kreel ctl --control socket snapshot; known_calls calls 700'");
  EXPECT_EQ(calls_in("trace-*.kreel"), "700\n");
}

TEST_F(Recording, ARelayedRecordingEndsWithItsInput) {
  here(
      "known_calls await go calls 300 create done await never & trap \"kill $!\" EXIT; "
      "known_calls await done | " +
      recorder + "--relayed --ready-file go -p $! > relayed.kreel");
  EXPECT_EQ(calls_in("relayed.kreel"), "300\n");
}

TEST_F(Recording, ALiveAnalysisSavesASnapshotOnAnotherThread) {
  here("kreel latency syscalls --than 400ms --snapshot --live -- sh -c 'sleep 0.5; true'");
  EXPECT_THAT(here("kreel latency syscalls snapshot-*"), HasSubstr("nanosleep"));
}

}  // namespace
}  // namespace kreel::test
