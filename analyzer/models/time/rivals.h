// Who else used the CPUs, the disks and the memory while a task waited for them.
#pragma once

#include "analyzer/models/time/tally.h"
#include "analyzer/models/time/time_model.h"

namespace kreel::analyzer {

// "nginx (812)", or with `with_cgroup` also " in nginx.service".
std::string describe(const Account& account, bool with_cgroup = false);
// Whether it is one of the kernel's threads that work for others.
bool is_kernel_worker(const Account& account);

// What the counters say of one disk in some stretch of time.
struct DiskLoad {
  std::string name;
  double requests = 0;
  double bytes = 0;
  double busy_ns = 0;
  double waited_ns = 0;  // summed over the requests

  double latency_ns() const { return waited_ns / std::max(requests, 1.0); }
  // "5 ms for each request", or "no request completed".
  std::string speed_text() const;
};

class Rivals {
 public:
  // For Replay::model.
  explicit Rivals(Replay& replay);

  // How long each other thread ran during these waits, on the CPUs that they were for.
  Tally<const Account*> cpu_users(std::span<const TimePart> waits) const;
  // The disk whose requests waited longest in all. The trace seldom says which disk a task waits for.
  std::optional<DiskLoad> busiest_disk(TimeRange range) const;
  // The threads that gave the disk most work, by its requests if they were recorded, and else by their waits.
  Tally<const Account*> disk_users(const DiskLoad& disk, TimeRange range) const;
  // "java (812) grew by 1.20 GiB to 3.00 GiB", for those that grew most in the minutes up to the range's end.
  std::vector<std::string> growers(TimeRange range) const;
  // "java (812)", or "process 812".
  std::string describe_process(Pid pid) const;

 private:
  struct Requests {
    Time second;
    uint32_t device;
    Tid tid;
    auto operator<=>(const Requests&) const = default;
  };

  TimeModel& model_;
  std::map<Requests, double> bytes_;
};

}  // namespace kreel::analyzer
