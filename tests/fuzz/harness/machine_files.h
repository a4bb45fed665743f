// A small machine, as the files that the recorder reads of it.
#pragma once

#include <string_view>

namespace kreel::fuzz {

#define KREEL_CONTAINER_ID "4f2c9abbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"

inline constexpr std::string_view kContainerPath =
    "/kubepods/pod0a1b2c3d-1111-2222-3333-444455556666/crio-" KREEL_CONTAINER_ID ".scope";

struct MachineFile {
  std::string_view path, text;
};

// The files under /text stand for texts that a parser is handed directly.
inline constexpr MachineFile kMachineFiles[] = {
    {"/var/lib/docker/containers/" KREEL_CONTAINER_ID "/config.v2.json",
     R"({"Name":"","Labels":{"io.kubernetes.pod.name":"w\u00e9b","io.kubernetes.pod.namespace":"shop"},"N":[1.5,null]})"},
    {"/run/containerd/io.containerd.runtime.v2.task/k8s.io/" KREEL_CONTAINER_ID "/config.json",
     R"({"annotations":{"io.kubernetes.cri.container-type":"container","io.kubernetes.cri.container-name":""}})"},
    {"/var/lib/containers/storage/overlay-containers/containers.json",
     R"([{"id":"other","names":["a"]},{"id":")" KREEL_CONTAINER_ID R"(","names":["cache","alias"]}])"},
    {"/two/a/cpu.stat", "usage_usec 7\nnr_throttled 3\nthrottled_usec 5\n"},
    {"/two/a/cpu.max", "20000 100000\n"},
    {"/two/a/cpu.pressure", "some avg10=0.00 total=79\nfull avg10=0.00 total=7\n"},
    {"/two/a/memory.current", "4096\n"},
    {"/two/a/memory.max", "8192\n"},
    {"/two/a/memory.events", "high 1\nmax 2\noom_kill 1\n"},
    {"/two/a/io.stat", "8:0 rbytes=10 wbytes=20 rios=1 wios=2\n"},
    {"/two/a/io.max", "8:0 rbps=max wbps=1000\n"},
    {"/one/a/cpu.cfs_quota_us", "20000\n"},
    {"/one/a/cpu.cfs_period_us", "100000\n"},
    {"/one/a/blkio.throttle.io_service_bytes_recursive", "8:0 Read 10\n8:0 Write 20\nTotal 30\n"},
    {"/one/a/blkio.throttle.write_bps_device", "8:0 1000\n"},
    {"/proc/stat", "cpu  1 2 3 4 5 6 7 8\nintr 9 1\nprocs_running 2\n"},
    {"/proc/meminfo",
     "MemTotal: 900000 kB\nMemFree: 4000 kB\nActive: 50 kB\nSlab: 60 kB\nVmallocUsed: 7000 kB\nPercpu: 8 "
     "kB\n"},
    {"/proc/zoneinfo", "    cpu: 0\n      count: 12\n"},
    {"/proc/vmstat", "pgfault 5\nallocstall_normal 2\n"},
    {"/proc/diskstats", " 8 0 sda 1 2 3 4 5 6 7 8 9 10 11\n"},
    {"/proc/interrupts",
     "  CPU0 CPU1\n 24: 1052 0 PCI-MSI virtio0-input.0\nIPI1: 7 9 Function call interrupts\n"},
    {"/proc/slabinfo", "# name\ndentry 900 1000 192 21 1\n"},
    {"/proc/vmallocinfo", "0x1-0x2 20480 take+0xe9/0x140 [plant] pages=400 vmalloc N0=4\n"},
    {"/proc/allocinfo", "4096000 1 mm/a.c:12 [plant] func:take\n"},
    {"/proc/net/dev", "  eth0: 1 2 3 4 0 0 0 0 5 6 7 8\n"},
    {"/proc/net/sockstat", "TCP: inuse 4 alloc 5 mem 600\n"},
    {"/proc/sys/kernel/osrelease", "6.12.0-1-amd64\n"},
    {"/proc/sys/fs/file-nr", "1024 0 9000\n"},
    {"/proc/sys/fs/dentry-state", "900 100 45 0\n"},
    {"/proc/self/ns/net", ""},
    {"/proc/self/net/snmp", "Tcp: OutSegs RetransSegs\nTcp: 50 2\n"},
    {"/proc/self/net/netstat", "TcpExt: ListenOverflows TCPOFODrop\nTcpExt: 3 1\n"},
    {"/proc/self/net/tcp",
     "  sl local\n 0: 00000000:1F90 00000000:0000 0A 00000000:00000081 00:0 0 0 0 31337\n"},
    {"/proc/7/statm", "90000 80000 100\n"},
    {"/proc/7/stat", "7 (a) b) S 1 7 7 0 -1 4194560 1 2 3 4 5 6 7 8 20 0 3 0 99 1000 25\n"},
    {"/text/cgroup", "4:cpu,cpuacct:/docker/1a\n3:perf_event:/\n0::/system.slice/db.service (deleted)\n"},
    {"/text/path", kContainerPath},
    {"/text/locks",
     "1: POSIX ADVISORY WRITE 812 fe:00:12 0 EOF\n1: -> POSIX ADVISORY WRITE 7 fe:00:12 0 EOF\n"}};

#undef KREEL_CONTAINER_ID

}  // namespace kreel::fuzz
