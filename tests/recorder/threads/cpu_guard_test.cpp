#include "recorder/threads/cpu_guard.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <atomic>

#include "recorder/machine/clock.h"
#include "support/real_time.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

void run_on(std::initializer_list<size_t> cpus) {
  cpu_set_t set{};
  for (const size_t cpu : cpus) CPU_SET(cpu, &set);
  ASSERT_EQ(sched_setaffinity(0, sizeof set, &set), 0);
}

TEST(CpuGuard, AThreadThatMovesToACpuWhichARealTimeTaskHoldsIsFetchedBack) {
  cpu_set_t allowed{};
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  std::vector<size_t> cpus;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  if (cpus.size() < 2 || !test::real_time::is_allowed())
    GTEST_SKIP() << "needs two CPUs and real-time priority";

  std::atomic<bool> is_ready = false, is_held = false, has_run_again = false;
  bool ran_while_held = false;
  std::thread hog([&] {
    // Otherwise the mover could start on this CPU, and wait there from the outset.
    while (!is_ready) std::this_thread::sleep_for(1ms);
    run_on({cpus[1]});
    is_held = test::real_time::enter();
    for (const Time end = now() + 800ms; !has_run_again && now() < end;) {
    }
    ran_while_held = has_run_again;
  });
  std::thread mover([&] {
    run_on({cpus[0]});
    test::real_time::enter();
    Worker helper;
    is_ready = true;
    while (!is_held) std::this_thread::sleep_for(1ms);
    run_on({cpus[0], cpus[1]});
    prepare_to_leave_cpu(helper)();
    has_run_again = true;
  });
  hog.join();
  mover.join();
  EXPECT_TRUE(ran_while_held);
}

}  // namespace
}  // namespace kreel::recorder
