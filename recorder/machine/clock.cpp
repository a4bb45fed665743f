#include "recorder/machine/clock.h"

#include <ctime>

#include "format/base/file.h"
#include "format/base/read_clock.h"
#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

// A time namespace shifts the clock that a process reads, but not the one that the kernel stamps events with.
Duration read_namespace_offset() {
  const std::string offsets = try_read_file("/proc/self/timens_offsets").value_or("");
  std::string_view rest = std::string_view(offsets).substr(0, offsets.find('\n'));
  take_word(rest);  // the first line is the monotonic clock's
  const std::chrono::seconds seconds(to_integer<int64_t>(take_word(rest)).value_or(0));
  return seconds + Duration(to_integer<int64_t>(take_word(rest)).value_or(0));
}

}  // namespace

Time now() {
  static const Duration kOffset = read_namespace_offset();
  return Time{read_clock(CLOCK_MONOTONIC) - kOffset};
}

WallClock read_wall_clock() {
  WallClock clock{.time = now(), .unix_ns = read_clock(CLOCK_REALTIME).count()};
  const time_t seconds = clock.unix_ns / 1'000'000'000;
  if (tm local{}; localtime_r(&seconds, &local) != nullptr) {
    clock.utc_offset_seconds = static_cast<int32_t>(local.tm_gmtoff);
    clock.zone = local.tm_zone;
  }
  return clock;
}

Duration process_cpu_time() { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

Duration thread_cpu_time(Tid tid) {
  // The kernel's encoding of a thread's clock, which the C library offers only for a pthread_t.
  constexpr int kOfThread = 4, kScheduled = 2;
  return read_clock(~raw(tid) * 8 + kOfThread + kScheduled);
}

int64_t unix_ns(Time time) { return (read_clock(CLOCK_REALTIME) - (now() - time)).count(); }

}  // namespace kreel::recorder
