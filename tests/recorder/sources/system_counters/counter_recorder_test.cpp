#include "recorder/sources/system_counters/counter_recorder.h"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <thread>

#include "format/model/counter_notes.h"
#include "recorder/machine/clock.h"
#include "recorder/sources/system_counters/system_counters.h"
#include "support/process.h"

namespace kreel::test {

using namespace recorder;

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;

// Counts the bytes of event frames.
class ByteCounter final : public FrameSink {
 public:
  void begin(const FileHeader& /*header*/) override {}
  void write(const FrameHeader& header, ByteSpan frame) override {
    if (header.kind == FrameKind::events) bytes += frame.size();
  }
  size_t bytes = 0;
};

auto read_group(const std::string& group, const std::vector<std::pair<std::string, std::string>>& files) {
  const TempDir root;
  for (const auto& [path, text] : files) {
    run({"mkdir", "-p", root / path.substr(0, path.rfind('/'))});
    write_file(root / path, text);
  }
  CounterValues values;
  for (const auto& sources : {lock_free_counters(root.path()), blocking_counters(root.path())}) {
    for (const CounterSource& source : sources) {
      if (source.group == group) source.read(values);
    }
  }
  return values.by_name();
}

TEST(SystemCounters, SlabCachesOfOneNameAddUp) {
  EXPECT_THAT(
      read_group("slab", {{"proc/sys/kernel/osrelease", "6.12.1\n"},
                          {"proc/slabinfo",
                           "slabinfo - version: 2.1\n# name <active_objs> <num_objs> <objsize>\n"
                           "twin 10 20 8 1 1 : tunables\ntwin 1 2 100 1 1 : tunables\nidle 0 0 64 1 1\n"}}),
      ElementsAre(Pair("idle.bytes", 0), Pair("twin.bytes", 180)));
}

TEST(SystemCounters, AnOlderKernelIsNeverMadeToWalkALongListOfSlabs) {
  const auto read = [](const std::string& partial) {
    return read_group("slab", {{"proc/sys/kernel/osrelease", "6.1.0-47-amd64\n"},
                               {"proc/slabinfo", "dentry 1 9 100 1 1\n"},
                               {"sys/kernel/slab/dentry/partial", partial + " N0=" + partial},
                               {"sys/kernel/slab/dentry/slab_size", "100"},
                               {"sys/kernel/slab/dentry/objects", "2"},
                               {"sys/kernel/slab/dentry/total_objects", "9"}});
  };
  EXPECT_THAT(read("10000"), ElementsAre(Pair("dentry.bytes", 100)));
  EXPECT_THAT(read("10001"), ElementsAre(Pair("dentry.bytes", 900)));
}

TEST(SystemCounters, PartitionsAndUnusedDisksAreLeftOut) {
  EXPECT_THAT(read_group("disk", {{"proc/diskstats",
                                   "7 0 loop0 0 0 0 0 0 0 0 0 0 0 0\n8 0 sda 1 2 3 4 5 6 7 8 9 10 11 12\n"
                                   "8 1 sda1 1 2 3 4 5 6 7 8 9 10 11 12\n"},
                                  {"sys/class/block/sda1/partition", "1"}}),
              ElementsAre(Pair("sda.busy_ns", 10'000'000), Pair("sda.in_flight", 9),
                          Pair("sda.read_bytes_total", 3 * 512), Pair("sda.reads_total", 1),
                          Pair("sda.wait_ns", 11'000'000), Pair("sda.writes_total", 5),
                          Pair("sda.written_bytes_total", 7 * 512)));
}

TEST(SystemCounters, NetworkColumnsAreToldApart) {
  EXPECT_THAT(
      read_group("network", {{"proc/net/dev",
                              "Inter-| Receive\n face |bytes\n"
                              "  eth0:1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"},
                             {"proc/net/snmp", "Tcp: MaxConn CurrEstab RetransSegs\nTcp: -1 4 17\n"}}),
      ElementsAre(Pair("eth0.drops_total", 16), Pair("eth0.errors_total", 14), Pair("eth0.rx_bytes_total", 1),
                  Pair("eth0.rx_packets_total", 2), Pair("eth0.tx_bytes_total", 9),
                  Pair("eth0.tx_packets_total", 10), Pair("tcp_connections", 4),
                  Pair("tcp_retransmits_total", 17)));
}

TEST(SystemCounters, PressureIsInNanoseconds) {
  EXPECT_THAT(
      read_group("pressure", {{"proc/pressure/io", "some avg10=1.00 total=7\nfull avg10=0 total=5\n"}}),
      ElementsAre(Pair("io.full_ns", 5000), Pair("io.some_ns", 7000)));
}

TEST(CounterValues, ThosePastTheBoundAreCounted) {
  CounterValues values;
  for (size_t i = 0; i < counter_notes::kPerGroup + 5; ++i) values.add(std::to_string(i), UINT64_MAX);
  EXPECT_EQ(values.by_name().size(), counter_notes::kPerGroup + 1);
  EXPECT_EQ(values.by_name().at("omitted"), 5);
  EXPECT_EQ(values.by_name().at("0"), INT64_MAX);
}

TEST(CounterRecorder, AReadThatHangsHoldsUpNeitherOtherListsNorTheEnd) {
  std::promise<void> release;
  const auto reads = std::make_shared<std::atomic<int>>();
  const auto stuck = [released = release.get_future().share()](CounterValues&) { released.wait(); };
  const auto healthy = [reads](CounterValues& values) { values.add("n", ++*reads); };
  ByteCounter sink;
  TraceWriter writer(sink, {.start = now()});
  {
    CounterRecorder recorder(10ms, {{{"stuck", stuck}}, {{"healthy", healthy}}});
    EXPECT_TRUE(eventually([&] {
      recorder.run(writer, now());
      return *reads >= 3;
    }));
    recorder.settle(writer, now());
  }
  release.set_value();
}

TEST(CounterRecorder, TheLastSampleIsKeptEvenIfItIsSlowToRead) {
  const auto slow = [](CounterValues& values) {
    std::this_thread::sleep_for(150ms);
    values.add("n", 1);
  };
  ByteCounter sink;
  TraceWriter writer(sink, {.start = now()});
  CounterRecorder recorder(1h, {{{"slow", slow}}});
  recorder.settle(writer, now());
  writer.flush();
  EXPECT_GT(sink.bytes, 0U);
}

TEST(CounterRecorder, ASnapshotGetsItsLastSampleWithoutWaitingOnTheDrainThread) {
  std::promise<void> release;
  const auto reads = std::make_shared<std::atomic<int>>();
  const auto held = [reads, released = release.get_future().share()](CounterValues& values) {
    released.wait();
    values.add("n", ++*reads);
  };
  ByteCounter sink;
  TraceWriter writer(sink, {.start = now()});
  CounterRecorder recorder(1h, {{{"held", held}}});
  EXPECT_FALSE(recorder.get_ready_to_settle(writer));
  release.set_value();
  for (const int snapshots : {1, 2}) {
    sink.bytes = 0;
    EXPECT_TRUE(eventually([&] { return recorder.get_ready_to_settle(writer); }));
    recorder.settle(writer, now());
    writer.flush();
    EXPECT_EQ(*reads, snapshots);
    EXPECT_GT(sink.bytes, 0U);
  }
}

TEST(CounterRecorder, ASnapshotThatIsHeldBackGetsANewerLastSample) {
  const auto reads = std::make_shared<std::atomic<int>>();
  const auto count = [reads](CounterValues& values) { values.add("n", ++*reads); };
  ByteCounter sink;
  TraceWriter writer(sink, {.start = now()});
  CounterRecorder recorder(1h, {{{"count", count}}});
  EXPECT_TRUE(eventually([&] { return recorder.get_ready_to_settle(writer); }));
  std::this_thread::sleep_for(1100ms);
  recorder.settle(writer, now());
  EXPECT_TRUE(eventually([&] { return *reads == 2; }));
}

TEST(CounterRecorder, UnchangedCountersAreWrittenOnceInEachSegment) {
  const auto steady = [](CounterValues& values) {
    for (uint64_t i = 1; i <= 500; ++i) values.add(std::to_string(i * 0x9e3779b97f4a7c15), i);
  };
  ByteCounter sink;
  TraceWriter writer(sink, {.start = now()});
  CounterRecorder recorder(1h, {{{"steady", steady}}});
  const auto bytes_of_a_sample = [&] {
    sink.bytes = 0;
    eventually([&] {
      recorder.settle(writer, now());
      writer.flush();
      return sink.bytes > 0;
    });
    return sink.bytes;
  };
  EXPECT_GT(bytes_of_a_sample(), 4000U);
  EXPECT_LT(bytes_of_a_sample(), 500U);
  writer.close_segment();
  EXPECT_GT(bytes_of_a_sample(), 4000U);
}

}  // namespace
}  // namespace kreel::test
