// signal and net on built traces: other kernels' fields, exact times and losses.
#include <gmock/gmock.h>

#include <random>

#include "analyzer/analyses/network/burst_finder.h"
#include "support/rows.h"
#include "support/trace_builder.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;

const std::string kGenerate = "signal:signal_generate";

TEST(Signal, AnInterruptedTaskIsNotTheSender) {
  TraceBuilder trace;
  trace.declare(kGenerate, "common_flags sig:s32 code:s32 comm:string pid:s32");
  trace.task(7, "bystander").add(kGenerate, {{"common_flags", 0x10}, {"sig", 23}, {"pid", 9}, {"comm", "a"}});
  const std::string path = trace.finish(1s);
  const Json signal = kreel_json({"signal", path}).at("signals").at(0);
  EXPECT_EQ(signal.at("origin"), "interrupt");
  EXPECT_EQ(signal.at("sender_pid"), nullptr);
  EXPECT_EQ(signal.at("result"), "unknown");
  EXPECT_EQ(signal.at("target_pid_certain"), false);
  for (const std::string option : {"--comm", "--sender"})
    EXPECT_EQ(kreel_json({"signal", option, "bystander", path}).at("count"), 0) << option;
  EXPECT_THAT(kreel({"signal", "-s", "TREM", path}).err, HasSubstr("'TREM' is not a signal"));
}

TEST(Signal, ARecordingOfOneProcessShowsWhatConcernsIt) {
  TraceBuilder trace;
  trace.info.scope.pids = {Pid{50}};
  trace.declare(kGenerate, "sig:s32 code:s32 pid:s32").whole_machine = true;
  trace.task(51, "worker", 50).add("kreel:task_start", {{"parent_pid", 50}, {"parent_tid", 50}});
  trace.at(1ms).task(7, "stranger").add(kGenerate, {{"sig", 15}, {"pid", 51}});
  trace.add(kGenerate, {{"sig", 15}, {"pid", 8}});
  const std::string path = trace.finish(1s);
  const Json report = kreel_json({"signal", path});
  EXPECT_EQ(column(report.at("signals"), "target_pid"), Json({50}));
  EXPECT_EQ(report.at("out_of_scope"), 1);
  EXPECT_EQ(kreel_json({"signal", "--all", path}).at("count"), 2);
}

TEST(Signal, ANameThatMatchesNobodyIsNoProofOfQuiet) {
  TraceBuilder trace;
  trace.declare(kGenerate, "sig:s32 code:s32 comm:string pid:s32");
  trace.add(kGenerate, {{"sig", 15}, {"pid", 9}, {"comm", "nginx"}});
  const std::string path = trace.finish(1s);
  EXPECT_EQ(kreel_json({"signal", "--target", "sshd, nginx", path}).at("count"), 1);
  EXPECT_THAT(kreel({"signal", "--target", "ngnix", path}).err, HasSubstr("no signal matches --target"));
}

TEST(BurstFinder, AgreesWithLookingAtEveryWindow) {
  const BurstRule rule{100ns, 6000};
  std::mt19937 random(1);
  std::vector<std::pair<Time, uint64_t>> packets{{}};
  while (packets.size() < 3000)
    packets.emplace_back(packets.back().first + Duration{random() % 40}, random() % 1500);

  std::vector<std::pair<size_t, size_t>> expected;  // first and last packets
  for (size_t last = 0; last < packets.size(); ++last) {
    uint64_t bytes = 0;
    size_t first = last + 1;
    while (first > 0 && packets[last].first - packets[first - 1].first < rule.window)
      bytes += packets[--first].second;
    if (bytes < rule.bytes) continue;
    if (expected.empty() || expected.back().second < first) expected.emplace_back(first, last);
    expected.back().second = last;
  }

  BurstFinder finder(rule);
  std::vector<Burst> found;
  packets.emplace_back(kEndOfTime, 0);
  for (const auto& [time, bytes] : packets) {
    if (const auto burst = finder.take_ended(time)) found.push_back(*burst);
    finder.add(time, bytes);
  }
  ASSERT_GT(expected.size(), 20);
  ASSERT_EQ(found.size(), expected.size());
  for (size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].first, packets[expected[i].first].first);
    EXPECT_EQ(found[i].packets, expected[i].second - expected[i].first + 1);
  }
}

void send_burst(TraceBuilder& trace, Duration start, int packets) {
  for (int i = 0; i < packets; ++i)
    trace.at(start + i * 5us).add("net:net_dev_xmit", {{"name", "eth0"}, {"len", 1250}});
}

TEST(Net, ABurstNeedsTheThresholdAndSaysWhenPartIsUnseen) {
  TraceBuilder trace;
  trace.declare("net:net_dev_xmit", "name:string len rc:s32");
  send_burst(trace, 99750us, 100);  // across a whole millisecond
  send_burst(trace, 200ms, 99);
  send_burst(trace, 300ms, 101);
  trace.gap(301ms, 302ms);
  trace.at(400ms).add("net:net_dev_xmit", {{"name", "eth0"}, {"len", 1250}, {"rc", 16}});
  send_burst(trace, 999ms, 102);
  const std::string path = trace.finish(1s);
  const Json report = kreel_json({"net", path});
  EXPECT_EQ(column(report.at("bursts"), "packets"), Json({102, 101, 100}));
  EXPECT_EQ(column(report.at("bursts"), "lower_bound"), Json({true, true, false}));
  EXPECT_EQ(column(report.at("bursts"), "ongoing"), Json({true, false, false}));
  EXPECT_EQ(report.at("bursts").at(2).at("start_ns"), 99'750'000);
  EXPECT_NEAR(report.at("bursts").at(2).at("peak_mbit_per_second"), 1000, 1e-6);
  const Json device = row_with(report.at("devices"), {{"packets", 402}, {"refused", 1}, {"netns", nullptr}});
  EXPECT_NEAR(device.at("packets_per_second"), 402, 1e-6);
  EXPECT_THAT(kreel({"net", path}).out, HasSubstr("one name in several namespaces is one row"));
  EXPECT_EQ(kreel({"net", "--netns", "1", path}).status, 2);
  const Json halves = kreel_json_lines({"net", "-i", "500ms", path});
  EXPECT_EQ(column(halves, "burst_count"), Json({2, 1}));
  EXPECT_NEAR(halves.at(1).at("devices").at(0).at("packets_per_second"), 204, 1e-6);
}

TEST(Net, TellsNamespacesApartWhereTheKernelDoes) {
  TraceBuilder trace;
  trace.declare("net:netif_receive_skb", "name:string len net_cookie");
  for (const int netns : {1, 2, 2})
    trace.add("net:netif_receive_skb", {{"name", "lo"}, {"len", 100}, {"net_cookie", netns}});
  const std::string path = trace.finish(1s);
  EXPECT_EQ(column(kreel_json({"net", path}).at("devices"), "netns"), Json({2, 1}));
  EXPECT_EQ(column(kreel_json({"net", "--netns", "1", path}).at("devices"), "bytes"), Json({100}));
  EXPECT_THAT(kreel({"net", "--netns", "3", path}).err, HasSubstr("no packet matches --netns"));
  EXPECT_THAT(kreel({"net", "--device", "lo,eth0", path}).err,
              HasSubstr("no device with packets matches 'eth0'"));
}

TEST(Net, AFlowShowsOnlyWhatItsKernelTells) {
  TraceBuilder trace;
  // As in Linux 4.16, but with a cookie.
  trace.declare("tcp:tcp_probe", "saddr:bytes daddr:bytes sport dport length srtt sock_cookie");
  const std::string address = "\x02\0\0\0\x0a\0\0\x01"s + std::string(20, '\0');
  for (const int srtt : {0, 300, 100}) {
    trace.add("tcp:tcp_probe", {{"saddr", address},
                                {"daddr", "short"},
                                {"sport", 80},
                                {"srtt", srtt},
                                {"sock_cookie", 1 + srtt % 3}});
  }
  const Json report = kreel_json({"net", trace.finish(1s)});
  EXPECT_EQ(rows_with(report.at("flows"), {{"local", "10.0.0.1:80"},
                                           {"segments_in", 3},
                                           {"bytes_in", nullptr},
                                           {"retransmits", nullptr},
                                           {"rtt_min_ns", 100'000},
                                           {"rtt_max_ns", 300'000},
                                           {"sockets", 2}})
                .size(),
            1)
      << report;
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("tcp:tcp_retransmit_skb"));
}

TEST(Net, AFailedAttemptIsNoRetransmit) {
  TraceBuilder trace;
  for (const std::string name : {"tcp:tcp_retransmit_skb", "tcp:tcp_retransmit_synack"})
    trace.declare(name, "saddr:bytes daddr:bytes sport dport err:s32");
  for (const int error : {0, -16, -16}) trace.add("tcp:tcp_retransmit_skb", {{"dport", 80}, {"err", error}});
  trace.add("tcp:tcp_retransmit_synack", {{"dport", 80}}).add("tcp:tcp_retransmit_skb", {{"dport", 81}});
  const Json flows = kreel_json({"net", "--port", "80", trace.finish(1s)}).at("flows");
  EXPECT_EQ(rows_with(flows, {{"retransmits", 1}, {"failed_retransmits", 2}, {"synack_retransmits", 1}}),
            flows);
  EXPECT_EQ(flows.size(), 1);
}

}  // namespace
}  // namespace kreel::test
