#pragma once

#include "recorder/sources/system_counters/counter_source.h"
#include "recorder/sources/system_counters/process_rota.h"

namespace kreel::recorder {

// Adds up retransmits, drops and overflows of listen queues over all network namespaces, counted from the
// first reading. The kernel does not say which queue overflowed. So the overflows of a namespace go to its
// listening socket with the longest queue, as "PID:PORT.overflows_total".
class SocketCounters {
 public:
  explicit SocketCounters(std::string root) : root_(root), rota_(std::move(root)) {}
  void operator()(CounterValues& values);

 private:
  struct Namespace {
    std::string folder;  // "/proc/PID/net/" of one of its processes
    CounterValues last;
  };

  void find_namespaces();
  bool read(Namespace& space);
  void blame_listener(const Namespace& space, uint64_t overflows);
  Pid find_owner(uint64_t inode);

  std::string root_;
  ProcessRota rota_;
  std::map<uint64_t, Namespace> namespaces_;  // by inode
  uint64_t last_read_ = 0;
  std::map<uint64_t, Pid> owners_;  // by a socket's inode
  CounterValues totals_;
};

}  // namespace kreel::recorder
