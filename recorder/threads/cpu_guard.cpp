#include "recorder/threads/cpu_guard.h"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/machine/task_stat.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInterval = 500ms;
// The recorder starts its threads during set-up, so the list rarely changes.
constexpr uint64_t kLooksPerListing = 16;
// How long a CPU is avoided. A false alarm on an overloaded machine costs no more than that.
constexpr Duration kBan = 60s;

std::optional<cpu_set_t> affinity_of(Tid tid) {
  cpu_set_t cpus{};
  return sched_getaffinity(raw(tid), sizeof cpus, &cpus) == 0 ? std::optional(cpus) : std::nullopt;
}

// The CPU that a thread of ours waits for, if it is runnable.
std::optional<size_t> awaited_cpu(Tid tid) {
  const TaskStat stat(fmt::format("/proc/self/task/{}/stat", raw(tid)));
  return stat.state() == 'R' ? std::optional<size_t>(stat[StatField::processor]) : std::nullopt;
}

class Watcher {
 public:
  explicit Watcher(const cpu_set_t& all) : all_(all) {}

  void look() {
    if (looks_++ % kLooksPerListing < 2) list();
    for (auto& [tid, before] : seen_) {
      // Only a thread that has not run is worth the cost of asking /proc.
      Seen current{thread_cpu_time(tid)};
      if (current.cpu_time == before.cpu_time) current.cpu = awaited_cpu(tid);
      if (current.cpu && current == before) ban(*current.cpu, tid);
      before = current;
    }
    for (; !bans_.empty() && bans_.front().until <= now(); bans_.pop_front()) lift(bans_.front());
  }

 private:
  struct Seen {
    Duration cpu_time;
    std::optional<size_t> cpu;
    bool operator==(const Seen&) const = default;
  };
  struct Ban {
    Tid tid;
    size_t cpu;
    Time until;
  };

  void list() {
    std::map<Tid, Seen> known = std::exchange(seen_, {});
    for (const Tid tid : list_threads(Pid{getpid()})) seen_[tid] = known[tid];
  }

  // A thread that is pinned to this CPU, as the other watcher may be, is moved only if it is the stuck one.
  void ban(size_t cpu, Tid stuck) {
    for (const Tid tid : list_threads(Pid{getpid()})) {
      std::optional<cpu_set_t> cpus = affinity_of(tid);
      if (!cpus || !CPU_ISSET(cpu, &*cpus)) continue;
      const bool has_no_other = CPU_COUNT(&*cpus) == 1;
      if (has_no_other && tid != stuck) continue;
      if (has_no_other) cpus = all_;
      CPU_CLR(cpu, &*cpus);
      if (sched_setaffinity(raw(tid), sizeof *cpus, &*cpus) == 0) bans_.push_back({tid, cpu, now() + kBan});
    }
  }

  static void lift(const Ban& ban) {
    if (std::optional<cpu_set_t> cpus = affinity_of(ban.tid)) {
      CPU_SET(ban.cpu, &*cpus);
      sched_setaffinity(raw(ban.tid), sizeof *cpus, &*cpus);
    }
  }

  cpu_set_t all_;
  uint64_t looks_ = 0;
  std::map<Tid, Seen> seen_;
  std::deque<Ban> bans_;
};

void keep_watch(const std::stop_token& stop, const cpu_set_t& all, const cpu_set_t& half) {
  Watcher watcher(all);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  while (!stop.stop_requested()) {
    sched_setaffinity(0, sizeof half, &half);
    watcher.look();
    sleeper.wait_for(lock, stop, kInterval, [] { return false; });
  }
}

}  // namespace

std::function<void()> prepare_to_leave_cpu(Worker& helper) {
  constexpr Duration kLongestMove = 3ms;
  const std::optional<cpu_set_t> allowed = affinity_of(Tid{0});
  if (!allowed || CPU_COUNT(&*allowed) < 2) return [] {};
  cpu_set_t others = *allowed;
  CPU_CLR(static_cast<size_t>(sched_getcpu()), &others);
  const auto has_arrived = std::make_shared<std::atomic<bool>>(false);
  helper.start([has_arrived, tid = gettid(), all = *allowed, kLongestMove] {
    std::this_thread::sleep_for(kLongestMove);
    if (*has_arrived) return;
    cpu_set_t here{};
    CPU_SET(static_cast<size_t>(sched_getcpu()), &here);
    if (sched_setaffinity(tid, sizeof here, &here) == 0) sched_setaffinity(tid, sizeof all, &all);
  });
  return [has_arrived, others, all = *allowed] {
    sched_setaffinity(0, sizeof others, &others);
    *has_arrived = true;
    sched_setaffinity(0, sizeof all, &all);
  };
}

CpuGuard::CpuGuard() {
  const std::optional<cpu_set_t> all = affinity_of(Tid{0});
  if (!all || CPU_COUNT(&*all) < 2 || !proc_shows_our_pids()) return;
  std::array<cpu_set_t, 2> halves{};
  for (size_t cpu = 0, count = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &*all)) CPU_SET(cpu, &halves[count++ % 2]);
  }
  for (const cpu_set_t& half : halves) watchers_.emplace_back(keep_watch, *all, half);
}

}  // namespace kreel::recorder
