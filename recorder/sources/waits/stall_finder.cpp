#include "recorder/sources/waits/stall_finder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/strings.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// A thread that has not run for about two rounds counts as stalled.
constexpr Duration kStalled = 90ms;
// A thread that has not run for this long is read only in every other round.
constexpr Duration kDormant = 2s;
constexpr size_t kAdmissionsInRound = 64;
// However short a round is, it admits this many threads and reads this many active ones.
constexpr size_t kLeastAdmitted = 4, kLeastRead = 48;

}  // namespace

bool StallFinder::can_work() {
  const UniqueFd file(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC));
  return proc_shows_our_pids() && read(file.get()).value_or(Reading{}).runs > 0;
}

std::optional<StallFinder::Reading> StallFinder::read(int file) {
  std::array<char, 96> buffer;
  const ssize_t size = pread(file, buffer.data(), buffer.size(), 0);
  if (size <= 0) return std::nullopt;
  std::string_view text(buffer.data(), static_cast<size_t>(size));
  const auto next = [&] { return to_integer<uint64_t>(take_word(text)).value_or(0); };
  return Reading{next(), next(), next()};
}

void StallFinder::offer(ThreadId thread) {
  if (!known_.insert(thread.tid).second) return;
  offered_.push_back(thread);
  if (offered_.size() <= most_threads_) return;
  known_.erase(offered_.front().tid);
  offered_.pop_front();
}

std::vector<SampledWait> StallFinder::round(Time deadline) {
  const Time began = now();
  admit(began + (deadline - began) / 3);
  const auto is_active = [&](const Watched& one) {
    return (one.has_run && began - one.since < kDormant) || one.state == 'D' || one.state == 'R';
  };
  std::vector<Watched*> due;
  for (Watched& one : watched_) {
    if (is_active(one) || began - one.until >= kStalled) due.push_back(&one);
  }
  // Within each half, the thread that was read longest ago goes first, so a short round neglects none for
  // good.
  std::ranges::sort(due, {}, [&](const Watched* one) { return std::pair(!is_active(*one), one->until); });
  std::vector<SampledWait> waits;
  for (size_t i = 0; i < due.size() && ((i < kLeastRead && is_active(*due[i])) || now() < deadline); ++i)
    check(*due[i], waits);
  std::erase_if(watched_, [&](const Watched& one) { return !one.file && known_.erase(one.thread.tid) > 0; });
  return waits;
}

// The newest offers go first: when many short tasks come and go, the older ones have exited.
void StallFinder::admit(Time deadline) {
  for (size_t i = 0; i < kAdmissionsInRound && !offered_.empty(); ++i) {
    Watched fresh{offered_.back()};
    if (now() >= deadline && (i >= kLeastAdmitted || !fresh.thread.is_active)) break;
    fresh.has_run = fresh.thread.is_active;
    offered_.pop_back();
    const std::string path =
        fmt::format("/proc/{}/task/{}/schedstat", raw(fresh.thread.pid), raw(fresh.thread.tid));
    fresh.file.reset(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::optional<Reading> reading = read(fresh.file.get());
    if (!reading) {
      known_.erase(fresh.thread.tid);
      continue;
    }
    fresh.first = *reading;
    fresh.since = fresh.until = now();
    if (watched_.size() < most_threads_) {
      watched_.push_back(std::move(fresh));
      continue;
    }
    Watched& oldest = *std::ranges::min_element(
        watched_, {}, [](const Watched& one) { return std::pair(one.has_run, one.since); });
    known_.erase(oldest.thread.tid);
    oldest = std::move(fresh);
  }
}

void StallFinder::check(Watched& watched, std::vector<SampledWait>& waits) {
  const Time before = now();
  const std::optional<Reading> reading = read(watched.file.get());
  if (reading && reading->run_ns == watched.first.run_ns && reading->runs == watched.first.runs) {
    watched.until = before;
    const bool may_be_woken =
        watched.state != 0 && watched.state != 'I' && watched.has_run && before - watched.since < kDormant;
    if (watched.state == 0 && before - watched.since >= kStalled) inspect(watched);
    if (may_be_woken && !watched.runnable_seen && before - watched.state_seen >= kStalled)
      look_for_wakeup(watched);
    return;
  }
  if (watched.state != 0) report(watched, reading, waits);
  if (!reading) return watched.file.reset();
  watched.first = *reading;
  watched.since = watched.until = now();
  watched.has_run = true;
  watched.state = 0;
  watched.runnable_seen.reset();
}

void StallFinder::inspect(Watched& watched) {
  constexpr Pid kKthreadd{2};
  const Pid pid = watched.thread.pid;
  const Tid tid = watched.thread.tid;
  const std::optional<ThreadStatus> status = read_thread(pid, tid);
  if (!status) return;
  char state = status->state == 't' ? 'T' : status->state;
  if (state == 'D' && is_frozen(pid, tid)) state = 'T';
  const bool is_wanted =
      state == 'D' || state == 'R' || state == 'T' || (state == 'S' && status->parent != kKthreadd);
  watched.stack = is_wanted ? read_kernel_stack(pid, tid) : std::vector<std::string>();
  // If the thread ran meanwhile, its state and stack may belong to another wait.
  if (read(watched.file.get()).value_or(Reading{}).runs != watched.first.runs) return;
  watched.state = is_wanted ? state : 'I';
  watched.state_seen = status->time;
  // A thread that runs without a tick also looks stalled, but has no stack to read.
  if (state == 'R' && !watched.stack.empty()) watched.runnable_seen = now();
}

// A thread that exits takes its figures with it, so a wait for a CPU just before that is seen only here.
void StallFinder::look_for_wakeup(Watched& watched) {
  const std::optional<ThreadStatus> status =
      watched.state != 'R' ? read_thread(watched.thread.pid, watched.thread.tid) : std::nullopt;
  if (!status || read(watched.file.get()).value_or(Reading{}).runs != watched.first.runs) return;
  if (status->state == 'R') {
    watched.runnable_seen = now();
  } else {
    watched.state_seen = status->time;
  }
}

// The thread first ran again after `until`, and it had waited for a CPU for at most `waited` by then. So it
// was still asleep at `until` - `waited`. All of `waited` lies in the past, so that wait began by now -
// `waited`, and if that is before `until`, it lasted at least until then.
void StallFinder::report(Watched& watched, const std::optional<Reading>& reading,
                         std::vector<SampledWait>& waits) {
  Time asleep_until = watched.state_seen, runnable_from = watched.runnable_seen.value_or(kEndOfTime);
  if (reading) {
    const Duration waited{static_cast<int64_t>(reading->waited_ns - watched.first.waited_ns)};
    asleep_until = std::max(asleep_until, watched.until - waited);
    runnable_from = std::min(runnable_from, now() - waited);
  }
  if (watched.state != 'R' && watched.state != 'I')
    waits.push_back({watched.thread, watched.state, watched.since, asleep_until, watched.stack});
  if (watched.until - runnable_from >= kPeriod)
    waits.push_back({watched.thread, 'R', runnable_from, watched.until, std::move(watched.stack)});
}

}  // namespace kreel::recorder
