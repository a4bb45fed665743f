// The counters that name the cause of an incident, read from a made-up /proc.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "recorder/perf/ring.h"
#include "recorder/sources/system_counters/busy_interrupts.h"
#include "recorder/sources/system_counters/largest_processes.h"
#include "recorder/sources/system_counters/socket_counters.h"
#include "support/process.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

class MadeUpProc : public testing::Test {
 protected:
  std::filesystem::path place(const std::string& name) {
    const std::filesystem::path path = root / ("proc/" + name);
    std::filesystem::create_directories(path.parent_path());
    return path;
  }
  void put(const std::string& name, const std::string& text) { write_file(place(name), text); }

  void put_network(int pid, int segments, int resent, int overflows) {
    put(fmt::format("{}/net/snmp", pid),
        fmt::format("Tcp: OutSegs RetransSegs\nTcp: {} {}\n", segments, resent));
    put(fmt::format("{}/net/netstat", pid), fmt::format("TcpExt: ListenOverflows\nTcpExt: {}\n", overflows));
  }

  static auto read(auto& source) {
    recorder::CounterValues values;
    source(values);
    return values.by_name();
  }

  TempDir root;
};

TEST_F(MadeUpProc, AnInterruptCountsForTheCpuThatTookMostAlsoWhenItsCounterWraps) {
  recorder::BusyInterrupts interrupts(root.path());
  put("interrupts",
      "      CPU0  CPU1\n"
      " 24:  4294967000  5  PCI-MSI 49153-edge  virtio0-input.0\n"
      " 25:  7  7  PCI-MSI 49154-edge  virtio0-output.0\n"
      "LOC:  10  10  Local timer interrupts\n");
  EXPECT_THAT(read(interrupts), IsEmpty());
  put("interrupts",
      "      CPU0  CPU1\n"
      " 24:  899704  100005  PCI-MSI 49153-edge  virtio0-input.0\n"
      " 25:  7  7  PCI-MSI 49154-edge  virtio0-output.0\n"
      "LOC:  20  500010  Local timer interrupts\n");
  EXPECT_THAT(read(interrupts), ElementsAre(Pair("24-virtio0-input.0.busiest_total", 900'000),
                                            Pair("LOC.busiest_total", 500'000)));
}

TEST_F(MadeUpProc, AProcessThatGrowsJoinsTheLargest) {
  const auto put_size = [&](int pid, size_t mebibytes) {
    put(fmt::format("{}/statm", pid), fmt::format("9 {} 0\n", (mebibytes << 20) / recorder::page_size()));
  };
  for (int pid = 100; pid < 160; ++pid) put_size(pid, pid < 120 ? static_cast<size_t>(pid) : 2);
  recorder::LargestProcesses largest(root.path());
  const auto first = read(largest);
  EXPECT_EQ(first.size(), 16);
  EXPECT_THAT(first, Contains(Pair("119.resident_bytes", 119 << 20)));
  EXPECT_THAT(first, Not(Contains(Key("103.resident_bytes"))));
  put_size(150, 900);
  for (int reading = 0; reading < 4; ++reading) read(largest);
  EXPECT_THAT(read(largest), Contains(Pair("150.resident_bytes", 900 << 20)));
}

TEST_F(MadeUpProc, SocketsAddUpOverNamespacesAndAnOverflowGoesToTheLongestQueue) {
  for (const int pid : {10, 20}) {
    put(fmt::format("{}/ns/net", pid), "");
    put_network(pid, 1000, 1000, 1000);
  }
  put("20/net/tcp",
      "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n"
      "   0: 00000000:0016 00000000:0000 0A 00000000:00000001 00:00000000 00000000 0 0 111 1\n"
      "   1: 00000000:1F90 00000000:0000 0A 00000000:00000081 00:00000000 00000000 0 0 222 1\n"
      "   2: 0100007F:1F90 0100007F:9C40 01 00000000:00009000 00:00000000 00000000 0 0 333 1\n");
  std::filesystem::create_symlink("socket:[222]", place("20/fd/3"));
  recorder::SocketCounters sockets(root.path());
  EXPECT_THAT(read(sockets), Contains(Pair("segments_total", 0)));
  put_network(10, 1300, 1002, 1000);
  put_network(20, 1400, 1005, 1040);
  EXPECT_THAT(read(sockets),
              ElementsAre(Pair("20:8080.overflows_total", 40), Pair("listen_overflows_total", 40),
                          Pair("retransmits_total", 7), Pair("segments_total", 700)));
  // The totals never fall when a namespace goes.
  std::filesystem::remove_all(place("20"));
  EXPECT_THAT(read(sockets), Contains(Pair("segments_total", 700)));
}

}  // namespace
}  // namespace kreel::test
