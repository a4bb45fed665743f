#pragma once

#include "recorder/sources/system_counters/counter_source.h"
#include "recorder/sources/system_counters/process_rota.h"

namespace kreel::recorder {

// Adds up retransmits, drops and overflows of listen queues over all network namespaces, counted from the
// first reading. The kernel does not say which queue overflowed. So the overflows of a namespace go to its
// listening socket with the longest queue, as "PID:PORT.overflows_total".
class SocketCounters {
 public:
  // A reading looks for the owner of a socket for at most `search_time` of CPU time.
  explicit SocketCounters(std::string root, Duration search_time = std::chrono::milliseconds(50))
      : root_(root), search_time_(search_time), rota_(std::move(root)) {}
  void operator()(CounterValues& values);

 private:
  struct Namespace {
    std::string folder;  // "/proc/PID/net/" of one of its processes
    CounterValues last;
  };

  struct OwnerSearch {
    Pid owner{};  // 0 until it is found
    Pid last_searched{};
    bool is_over = false;
  };

  void find_namespaces();
  bool read(Namespace& space);
  void blame_listener(const Namespace& space, uint64_t overflows);
  void search_on(uint64_t inode, OwnerSearch& search);

  std::string root_;
  Duration search_time_;
  ProcessRota rota_;
  std::map<uint64_t, Namespace> namespaces_;  // by inode
  uint64_t last_read_ = 0;
  std::map<uint64_t, OwnerSearch> owners_;  // by a socket's inode
  CounterValues totals_;
};

}  // namespace kreel::recorder
