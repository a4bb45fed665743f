#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "recorder/sources/cgroups/cgroup_counters.h"
#include "recorder/sources/cgroups/cgroup_figures.h"
#include "recorder/sources/cgroups/containers.h"
#include "support/paths.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::Pair;
using testing::UnorderedElementsAre;

const std::string kId = "4f2c9a" + std::string(58, 'b');
const std::string kUid = "0a1b2c3d-1111-2222-3333-444455556666",
                  kUnitUid = "0a1b2c3d_1111_2222_3333_444455556666";
const std::string kPodSlice =
    "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + kUnitUid + ".slice";

class CgroupFiles : public testing::Test {
 protected:
  void put(const std::string& path, std::string_view text) const {
    std::filesystem::create_directories(std::filesystem::path(root.path() + path).parent_path());
    test::write_file(root.path() + path, text);
  }
  std::string name_of(const std::string& path) const { return cgroup_from_files(path, root.path()).name(); }

  test::TempDir root;
};

TEST(ChooseCgroup, PrefersTheHierarchyThatSetsLimitsUnlessAnotherGoesDeeper) {
  EXPECT_EQ(choose_cgroup("0::/system.slice/a:b.service\n"), "/system.slice/a:b.service");
  EXPECT_EQ(choose_cgroup("4:cpu,cpuacct:/system.slice\n1:name=systemd:/system.slice/db.service\n0::/\n"),
            "/system.slice/db.service");
  EXPECT_EQ(choose_cgroup("5:cpuset:/set\n4:cpu:/batch\n1:name=systemd:/user.slice/s.scope\n"), "/batch");
  EXPECT_EQ(choose_cgroup("4:cpu:/\n3:memory:/small\n"), "/small");
  EXPECT_EQ(choose_cgroup("4:cpu:/batch\n3:perf_event:/watched\n", /*for_perf=*/true), "/watched");
  EXPECT_EQ(choose_cgroup("0::/gone (deleted)\n"), "/gone");
  EXPECT_EQ(choose_cgroup("0::/short/" + std::string(600, 'x')), "/short");
  EXPECT_EQ(choose_cgroup(""), "");
  EXPECT_EQ(choose_cgroup(with_cgroup("4:cpu:/late\n3:memory:/small\n", 4, "/early")), "/early");
}

TEST_F(CgroupFiles, WithoutFilesThePathNamesTheUnitTheContainerAndThePod) {
  EXPECT_EQ(name_of("/system.slice/nginx.service"), "nginx.service");
  EXPECT_EQ(name_of("/user.slice/user@0.service/app.slice/app.service/worker"), "app.service/worker");
  EXPECT_EQ(name_of("/batch"), "/batch");
  EXPECT_EQ(name_of("/docker/" + kId), "4f2c9abbbbbb");
  EXPECT_EQ(name_of("/machine.slice/libpod-conmon-" + kId + ".scope"), "libpod-conmon-" + kId + ".scope");
  EXPECT_EQ(name_of(kPodSlice + "/crio-" + kId + ".scope"), kUid + "/4f2c9abbbbbb");
  EXPECT_EQ(name_of("/kubepods/besteffort/pod" + kUid), kUid);
}

TEST_F(CgroupFiles, DockersFileNamesAContainer) {
  put("/var/lib/docker/containers/" + kId + "/config.v2.json",
      R"({"MountPoints":{"/d":{"Name":"volume"}},"Name":"/w\u00e9b","HostConfig":{"RestartPolicy":{"Name":"no"}}})");
  EXPECT_EQ(name_of("/system.slice/docker-" + kId + ".scope"),
            "w\xc3\xa9"
            "b");
}

TEST_F(CgroupFiles, ContainerdsAndCriosFilesNameAContainerAndItsPod) {
  put("/run/containers/storage/overlay-containers/" + kId + "/userdata/config.json",
      R"({"annotations":{"io.kubernetes.container.name":"db","io.kubernetes.pod.name":"db-0","io.kubernetes.pod.namespace":"data"}})");
  EXPECT_EQ(name_of(kPodSlice + "/crio-" + kId + ".scope"), "data/db-0/db");
  put("/run/containerd/io.containerd.runtime.v2.task/k8s.io/" + kId + "/config.json",
      R"({"annotations":{"io.kubernetes.cri.container-name":"nginx","io.kubernetes.cri.sandbox-name":"shop-7d9f","io.kubernetes.cri.sandbox-namespace":"web"}})");
  EXPECT_EQ(name_of(kPodSlice + "/cri-containerd-" + kId + ".scope"), "web/shop-7d9f/nginx");
}

TEST_F(CgroupFiles, PodmansListAndTheKubeletsLogsGiveNames) {
  put("/var/lib/containers/storage/overlay-containers/containers.json",
      R"([{"id":"other","names":["wrong"]},{"id":")" + kId +
          R"(","names":["cache","alias"]},{"id":"x","names":["late"]}])");
  EXPECT_EQ(name_of("/machine.slice/libpod-" + kId + ".scope/container"), "cache");
  put("/var/log/pods/web_shop-7d9f_" + kUid + "/0.log", "");
  EXPECT_EQ(name_of(kPodSlice), "web/shop-7d9f");
}

TEST_F(CgroupFiles, ABrokenDeepOrEndlessFileLeavesTheId) {
  const std::string file = "/var/lib/docker/containers/" + kId + "/config.v2.json";
  for (const std::string& text : {std::string(R"({"Name":)"), std::string(1'000'000, '['),
                                  std::string(5 << 20, ' ') + R"({"Name":"x"})"}) {
    put(file, text);
    EXPECT_EQ(name_of("/docker/" + kId), "4f2c9abbbbbb");
  }
  std::filesystem::remove(root.path() + file);
  ASSERT_EQ(mkfifo((root.path() + file).c_str(), 0600), 0);
  EXPECT_EQ(name_of("/docker/" + kId), "4f2c9abbbbbb");
}

TEST_F(CgroupFiles, BothVersionsGiveTheSameCounters) {
  put("/two/a/cpu.stat", "usage_usec 7\nuser_usec 1\nnr_throttled 3\nthrottled_usec 5\n");
  put("/two/a/cpu.max", "20000 100000\n");
  put("/two/a/memory.current", "4096\n");
  put("/two/a/memory.high", "max\n");
  put("/two/a/memory.max", "8192\n");
  put("/two/a/memory.events", "low 0\nmax 2\noom 9\noom_kill 1\n");
  put("/two/a/io.stat",
      "8:0 rbytes=10 wbytes=20 rios=1 wios=2 dbytes=7\n8:16 rbytes=1 wbytes=0 rios=1 wios=0\n");
  put("/two/a/io.max", "8:0 rbps=max wbps=1000 riops=max wiops=max\n");
  put("/one/a/cpuacct.usage", "7000\n");
  put("/one/a/cpu.stat", "nr_periods 9\nnr_throttled 3\nthrottled_time 5000\n");
  put("/one/a/cpu.cfs_quota_us", "20000\n");
  put("/one/a/cpu.cfs_period_us", "100000\n");
  put("/one/a/memory.usage_in_bytes", "4096\n");
  put("/one/a/memory.limit_in_bytes", "8192\n");
  put("/one/a/memory.failcnt", "2\n");
  put("/one/a/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n");
  put("/one/a/blkio.throttle.io_service_bytes_recursive",
      "8:0 Read 10\n8:0 Write 20\n8:16 Read 1\nTotal 31\n");
  put("/one/a/blkio.throttle.io_serviced_recursive", "8:0 Read 2\n8:0 Write 2\n8:0 Sync 4\nTotal 4\n");
  put("/one/a/blkio.throttle.write_bps_device", "8:0 1000\n");
  const std::string one = root / "one";
  for (const CgroupMounts& mounts : {CgroupMounts{root / "two"}, CgroupMounts{"", one, one, one, one}}) {
    EXPECT_THAT(read_cgroup_figures(mounts, "/a").by_name(),
                UnorderedElementsAre(Pair("cpu.used_ns", 7000), Pair("cpu.limit_millicpus", 200),
                                     Pair("cpu.throttled_total", 3), Pair("cpu.throttled_ns", 5000),
                                     Pair("memory.used_bytes", 4096), Pair("memory.max_bytes", 8192),
                                     Pair("memory.max_total", 2), Pair("memory.oom_kills_total", 1),
                                     Pair("io.read_bytes_total", 11), Pair("io.written_bytes_total", 20),
                                     Pair("io.reads_total", 2), Pair("io.writes_total", 2),
                                     Pair("io.8:0.write_limit_bytes", 1000)));
  }
}

TEST_F(CgroupFiles, AnActiveCgroupIsSampledAmongTooManyIdleOnesWhichAreCounted) {
  for (size_t i = 0; i < CgroupCounters::kMostCgroups + 100; ++i)
    put("/idle" + std::to_string(i) + "/cpu.stat", "usage_usec 1\n");
  CgroupCounters counters({{root.path()}, "/", 1, 1s});
  const auto groups = [&] {
    std::vector<std::string> names;
    for (const CounterSample& sample : counters.read(false)) names.push_back(sample.group);
    return names;
  };
  std::vector<std::string> seen = groups();
  EXPECT_THAT(seen, Contains("cgroups"));
  put("/new/busy/cpu.stat", "usage_usec 5\n");
  counters.note_active("/new/busy");
  for (int round = 0; round < 3; ++round) std::ranges::copy(groups(), std::back_inserter(seen));
  EXPECT_THAT(seen, Contains("cgroup:/new/busy"));
}

TEST_F(CgroupFiles, AShareThatCannotPayForOneRoundStillReadsAfterSeveral) {
  // Each round earns 100 ns.
  CgroupCounters counters({{root.path()}, "", 1e-7, 1s});
  EXPECT_THAT(counters.read(false), testing::IsEmpty());
  int samples = 0, rounds = 0;
  for (int used = 1; used <= 3; ++used) {
    put("/busy/cpu.stat", "usage_usec " + std::to_string(used * 1'000'000) + "\n");
    counters.note_active("/busy");
    while (++rounds < 5'000'000 && counters.read(false).empty()) continue;
    samples += rounds < 5'000'000 ? 1 : 0;
  }
  EXPECT_EQ(samples, 3);
  EXPECT_GT(rounds, 10) << "reading a cgroup takes microseconds, which must be earned";
}

}  // namespace
}  // namespace kreel::recorder
