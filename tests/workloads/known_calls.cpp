// Makes a known number of recognisable system calls: lseek on descriptor 777777, with a serial number as the
// offset. Its arguments are steps, carried out in order:
//   calls N       N calls                      thread N    a new thread makes N calls
//   child N       a new process makes N calls  name TEXT   renames this thread
//   await PATH    until the file exists        create PATH
//   busy PATH     calls until the file exists, then prints how many it has made in all
//   cpu N         moves to that CPU            write N     writes N times to the address 0x10000000
//   spin MS       uses that much CPU time      partner PATH N   a thread named "partner" awaits, then calls
//   churn N MS    N processes, one after another over that time, each named anew and running exec
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>

namespace {

std::atomic<long> serial = 0;

bool exists(const char* path) { return access(path, F_OK) == 0; }

void await(const char* path) {
  while (!exists(path)) usleep(2000);
}

}  // namespace

extern "C" [[gnu::noinline]] long known_call(long number) {
  syscall(SYS_lseek, 777777, number, 0);
  return 2 * number;
}

namespace {

void calls(long count) {
  while (count-- > 0) known_call(serial++);
}

template <typename Body>
void in_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

void churn(long count, long milliseconds) {
  const auto start = std::chrono::steady_clock::now();
  for (long i = 0; i < count; ++i) {
    std::this_thread::sleep_until(start + std::chrono::microseconds(milliseconds * 1000 * i / count));
    in_child([&] {
      prctl(PR_SET_NAME, ("churn-" + std::to_string(i)).c_str());
      calls(1);
      execl("/bin/true", "true", nullptr);
    });
  }
}

void write_watched(long count) {
  void* page = mmap(reinterpret_cast<void*>(0x10000000), 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  while (count-- > 0) *static_cast<volatile int*>(page) = 1;
}

void move_to(long cpu) {
  cpu_set_t set{};
  CPU_SET(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

void spin(long milliseconds) {
  for (const clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000; clock() < end;) {
    for (volatile int i = 0; i < 100000;) i = i + 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::jthread partner;
  for (int i = 1; i + 1 < argc; i += 2) {
    const std::string step = argv[i];
    const char* text = argv[i + 1];
    const long number = std::atol(text);
    if (step == "calls") calls(number);
    if (step == "thread") std::thread(calls, number).join();
    if (step == "child") in_child([&] { calls(number); });
    if (step == "name") prctl(PR_SET_NAME, text);
    if (step == "await") await(text);
    if (step == "create") close(creat(text, 0644));
    if (step == "cpu") move_to(number);
    if (step == "write") write_watched(number);
    if (step == "spin") spin(number);
    if (step == "churn") churn(number, std::atol(argv[++i + 1]));
    if (step == "busy") {
      while (!exists(text)) calls(1000);
      std::printf("%ld\n", serial.load());
    }
    if (step == "partner") {
      partner = std::jthread([text, count = std::atol(argv[++i + 1])] {
        prctl(PR_SET_NAME, "partner");
        await(text);
        calls(count);
      });
    }
  }
}
