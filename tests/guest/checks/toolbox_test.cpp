#include "guest/scenario.h"
#include "support/known_traffic.h"

namespace kreel::test {
namespace {

TEST(Toolbox, NetAgreesWithTheKernelsOwnCounters) {
  KREEL_SCENARIO(run, "toolbox");
  const Json report = kreel_json({"net", run.file("net.kreel")});
  const Truth truth = [&](const std::string& key) { return run.number(key); };
  expect_known_packets(report, "known0", truth);
  expect_known_flows(report, 7000, truth);
}

TEST(Toolbox, SignalTellsTasksFromInterrupts) {
  KREEL_SCENARIO(run, "toolbox");
  const Json signals = kreel_json({"signal", "--target", "sig-*", run.file("signal.kreel")}).at("signals");
  EXPECT_EQ(rows_with(signals, {{"sender_pid", run.number("pid")}}).size(), 16);
  EXPECT_EQ(rows_with(signals, {{"target_tid", run.number("worker")}, {"result", "coalesced"}}).size(), 4);
  EXPECT_EQ(row_with(signals, {{"origin", "interrupt"}}).at("name"), "SIGALRM");
}

}  // namespace
}  // namespace kreel::test
