#include "recorder/machine/clock.h"

#include <ctime>

namespace kreel {
namespace {

Duration read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

Time now() { return Time{read_clock(CLOCK_MONOTONIC)}; }

WallClock read_wall_clock() {
  WallClock clock{.time = now(), .unix_ns = read_clock(CLOCK_REALTIME).count()};
  const time_t seconds = clock.unix_ns / 1'000'000'000;
  if (tm local{}; localtime_r(&seconds, &local) != nullptr) {
    clock.utc_offset_seconds = static_cast<int32_t>(local.tm_gmtoff);
    clock.zone = local.tm_zone;
  }
  return clock;
}

Duration thread_cpu_time(Tid tid) {
  // The kernel's encoding of a thread's clock, which the C library offers only for a pthread_t.
  constexpr int kOfThread = 4, kScheduled = 2;
  return read_clock(~raw(tid) * 8 + kOfThread + kScheduled);
}

}  // namespace kreel
