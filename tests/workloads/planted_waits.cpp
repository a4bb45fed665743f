// Makes three waits of 300 ms, one after the other, and prints for each the task's name and the nanoseconds
// that the task itself measured:
//   "sleeper" reads a pipe, in state S, until "waker" writes to it;
//   "blocked" waits in vfork, in state D, until its child exits;
//   "starved" is woken by "hog", which has real-time priority and keeps their CPU. This needs root.
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kWait = 300ms;

void require(bool has_worked, const char* what) {
  if (has_worked) return;
  std::perror(what);
  std::exit(1);
}

pid_t start(const char* name, const std::function<void()>& work) {
  const pid_t pid = fork();
  require(pid >= 0, "fork");
  if (pid > 0) return pid;
  prctl(PR_SET_NAME, name);
  work();
  std::exit(0);
}

void await(pid_t pid) {
  int status = 0;
  require(waitpid(pid, &status, 0) == pid, "waitpid");
  if (status != 0) std::exit(1);
}

void report(const char* name, Clock::time_point began) {
  std::printf("%s %lld\n", name, static_cast<long long>((Clock::now() - began) / 1ns));
}

// A pipe that carries the time at which it was written to.
class Signal {
 public:
  Signal() { require(pipe(ends_.data()) == 0, "pipe"); }
  void send() const {
    const Clock::time_point time = Clock::now();
    require(write(ends_[1], &time, sizeof time) == sizeof time, "write");
  }
  Clock::time_point receive() const {
    Clock::time_point time;
    require(read(ends_[0], &time, sizeof time) == sizeof time, "read");
    return time;
  }

 private:
  std::array<int, 2> ends_{};
};

void sleep_on_pipe() {
  const Signal ready, wakeup;
  const pid_t waker = start("waker", [&] {
    std::this_thread::sleep_until(ready.receive() + kWait);
    wakeup.send();
  });
  await(start("sleeper", [&] {
    const Clock::time_point began = Clock::now();
    ready.send();
    wakeup.receive();
    report("sleeper", began);
  }));
  await(waker);
}

int sleep_in_child(void* /*unused*/) {
  prctl(PR_SET_NAME, "vforked");
  std::this_thread::sleep_for(kWait);
  return 0;
}

void block_in_vfork() {
  await(start("blocked", [] {
    alignas(16) static std::array<char, 65536> stack;
    const Clock::time_point began = Clock::now();
    const pid_t child =
        clone(sleep_in_child, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, nullptr);
    require(child > 0, "clone");
    report("blocked", began);
    await(child);
  }));
}

void starve() {
  cpu_set_t one{};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  require(sched_setaffinity(0, sizeof one, &one) == 0, "sched_setaffinity");
  const Signal wakeup;
  const pid_t starved = start("starved", [&] { report("starved", wakeup.receive()); });
  await(start("hog", [&] {
    std::this_thread::sleep_for(kWait);
    const sched_param priority{1};
    require(sched_setscheduler(0, SCHED_FIFO, &priority) == 0, "sched_setscheduler");
    wakeup.send();
    for (const Clock::time_point end = Clock::now() + kWait; Clock::now() < end;) {
    }
  }));
  await(starved);
}

}  // namespace

int main() {
  sleep_on_pipe();
  block_in_vfork();
  starve();
}
