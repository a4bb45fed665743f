// The counters that name the cause of an incident, read from a made-up /proc.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "recorder/perf/ring.h"
#include "recorder/sources/system_counters/busy_interrupts.h"
#include "recorder/sources/system_counters/descriptor_counts.h"
#include "recorder/sources/system_counters/kernel_memory.h"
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

TEST_F(MadeUpProc, UnexplainedPagesAreWhatAllOtherCountersLeave) {
  put("meminfo",
      "MemTotal: 1024000 kB\nMemFree: 512000 kB\nActive: 102400 kB\nActive(anon): 9999 kB\nInactive: 102400 "
      "kB\nSlab: 51200 kB\n"
      "KernelStack: 10240 kB\nVmallocUsed: 20480 kB\nPageTables: 10240 kB\nHugetlb: 102400 kB\n");
  put("zoneinfo", fmt::format("    cpu: 0\n              count: {}\n", (16 << 20) / recorder::page_size()));
  put("net/sockstat",
      fmt::format("TCP: inuse 5 mem {}\nFRAG: inuse 0 memory 7777\n", (4 << 20) / recorder::page_size()));
  const auto source = std::bind_front(recorder::read_kernel_memory, root.path());
  EXPECT_THAT(read(source), ElementsAre(Pair("huge_page_bytes", 100 << 20), Pair("socket_bytes", 4 << 20),
                                        Pair("unexplained_bytes", 100 << 20)));
}

TEST_F(MadeUpProc, AllocatingFunctionsAreReadAgainOnlyOnceTheirMemoryHasChangedAndUpToALimit) {
  using recorder::AllocatingFunctions;
  const auto put_areas = [&](size_t count, int used_kib) {
    std::string text = "0x1-0x2 8192 map_device+0x1/0x9 phys=0xa0000 ioremap\n";
    for (size_t i = 0; i < count; ++i)
      text += "0x3-0x4 4198400 take.part.0+0x9f/0x140 [driver] pages=1024 vmalloc N0=1024\n";
    put("vmallocinfo", text);
    put("meminfo", fmt::format("VmallocUsed: {} kB\n", used_kib));
  };
  AllocatingFunctions areas(root.path(), AllocatingFunctions::File::vmallocinfo);
  put_areas(1, 5000);
  EXPECT_THAT(read(areas), ElementsAre(Pair("take.bytes", 1024 * recorder::page_size())));
  put_areas(2, 5100);
  EXPECT_THAT(read(areas), ElementsAre(Pair("take.bytes", 1024 * recorder::page_size())));
  put_areas(2, 9000);
  EXPECT_THAT(read(areas), ElementsAre(Pair("take.bytes", 2048 * recorder::page_size())));
  put_areas(AllocatingFunctions::kMostLines, 90'000);
  EXPECT_THAT(read(areas), ElementsAre(Pair("omitted", 1)));

  put("allocinfo",
      "allocinfo - version: 1.0\n  4194304  9 a.c:12 [driver] func:take \n  1048576 1 a.c:99 func:take\n 64 "
      "1 b.c:1 func:small\n");
  AllocatingFunctions all(root.path(), AllocatingFunctions::File::allocinfo);
  EXPECT_THAT(read(all), ElementsAre(Pair("take.bytes", 5 << 20)));
}

TEST_F(MadeUpProc, DescriptorsAreCountedAgainOnlyOnceTheNumberOfFilesHasChanged) {
  constexpr int kPid = 1 << 23;  // above any real one
  recorder::DescriptorCounts source(root.path());
  put("sys/fs/file-nr", "300 0 9999\n");
  put("1/fd/0", "");
  for (int i = 0; i < 200; ++i) put(fmt::format("{}/fd/{}", kPid, i), "");
  EXPECT_THAT(read(source), ElementsAre(Pair("8388608.open", 200), Pair("files", 300), Pair("held", 201)));
  put("1/fd/1", "");
  EXPECT_THAT(read(source), Contains(Pair("held", 201)));
  put("sys/fs/file-nr", "900 0 9999\n");
  EXPECT_THAT(read(source), Contains(Pair("held", 202)));
}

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

TEST_F(MadeUpProc, InterruptsBetweenArmCpusHaveTheNamesOfX86) {
  recorder::BusyInterrupts interrupts(root.path());
  const auto put_counts = [&](int count) {
    put("interrupts", fmt::format("      CPU0  CPU1\n"
                                  "IPI0:  1  {0}  Rescheduling interrupts\n"
                                  "IPI1:  1  {0}  Function call interrupts\n"
                                  "IPI4:  1  {0}  Timer broadcast interrupts\n"
                                  "IPI5:  1  {0}  IRQ work interrupts\n",
                                  count));
  };
  put_counts(1);
  read(interrupts);
  put_counts(900'000);
  EXPECT_THAT(read(interrupts), ElementsAre(Key("CAL.busiest_total"), Key("IPI4.busiest_total"),
                                            Key("IWI.busiest_total"), Key("RES.busiest_total")));
}

TEST_F(MadeUpProc, AProcessThatGrowsJoinsTheLargest) {
  const auto put_size = [&](int pid, size_t mebibytes) {
    put(fmt::format("{}/statm", pid), fmt::format("9 {} 0\n", (mebibytes << 20) / recorder::page_size()));
  };
  for (int pid = 100; pid < 160; ++pid) put_size(pid, pid < 120 ? static_cast<size_t>(pid) : 2);
  recorder::LargestProcesses largest(root.path());
  const auto first = read(largest);
  EXPECT_EQ(first.size(), 2 * 16);
  EXPECT_THAT(first, Contains(Pair("119.resident_bytes", 119 << 20)));
  EXPECT_THAT(first, Not(Contains(Key("103.resident_bytes"))));
  put_size(150, 900);
  for (int reading = 0; reading < 4; ++reading) read(largest);
  EXPECT_THAT(read(largest), Contains(Pair("150.resident_bytes", 900 << 20)));
}

TEST_F(MadeUpProc, TheSearchForASocketsOwnerGoesOnInLaterReadings) {
  put("10/ns/net", "");
  put_network(10, 0, 0, 0);
  put("10/net/tcp",
      "   0: 00000000:1F90 00000000:0000 0A 00000000:00000081 00:00000000 00000000 0 0 222 1\n");
  for (const int pid : {20, 30})
    std::filesystem::create_hard_link(place("10/ns/net"), place(fmt::format("{}/ns/net", pid)));
  std::filesystem::create_symlink("/usr/sbin/server", place("30/exe"));
  std::filesystem::create_symlink("socket:[222]", place("30/fd/3"));
  recorder::SocketCounters sockets(root.path(), Duration::zero());  // one process in each reading
  read(sockets);
  for (const int overflows : {10, 20}) {
    put_network(10, 0, 0, overflows);
    read(sockets);
  }
  put_network(10, 0, 0, 25);
  EXPECT_THAT(read(sockets), testing::IsSupersetOf(
                                 {Pair("0:8080.overflows_total", 20), Pair("30:8080.overflows_total", 5)}));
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
  std::filesystem::create_symlink("/usr/sbin/server", place("20/exe"));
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
