#include "recorder/sources/waits/thread_watcher.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// A thread that has not run for about two rounds counts as stalled.
constexpr Duration kStalled = 85ms;
// A thread that has not run for this long is read only in every other round.
constexpr Duration kDormant = 2s;
// A stall that is not a plain sleep is reported at this age, and again each time that its age has doubled.
constexpr Duration kFirstReport = 450ms, kLongestBetweenReports = 30s;
constexpr size_t kAdmissionsInRound = 64;
// However short a round is, it admits, reads and samples this many active threads.
constexpr size_t kLeastAdmitted = 4, kLeastRead = 24, kLeastSampled = 1;

bool is_plain_sleep(const WaitPlace& place) {
  return (place.state == 'S' && !place.lock) || place.state == 'I';
}

}  // namespace

bool ThreadWatcher::can_work() {
  return proc_shows_our_pids() &&
         read_run_times(open_run_times({Pid{getpid()}, Tid{gettid()}})).value_or(RunTimes{}).runs > 0;
}

void ThreadWatcher::offer(ThreadId thread, bool is_active) {
  if (!known_.insert(thread.tid).second) {
    if (is_active) woken_.insert(thread.tid);
    return;
  }
  offered_.emplace_back(thread, is_active);
  if (offered_.size() <= most_threads_) return;
  known_.erase(offered_.front().first.tid);
  offered_.pop_front();
}

ThreadWatcher::Sightings ThreadWatcher::round(const Request& request) {
  const Time began = now();
  const Duration time = request.deadline - began;
  // The watcher takes a CPU from some thread, and soon the threads that work with that one run out of work.
  // So only samples at the very start of a round show their short sleeps as they are.
  sample_in_turn(began + time / 3);
  // Rounds that are further apart must each take on more threads, or they would miss stalls.
  const auto scaled = [&](size_t least) { return least * static_cast<size_t>(request.stride + 1) / 2; };
  admit(scaled(kLeastAdmitted), began + time / 2);
  std::vector<Watched*> active, dormant;
  for (Watched& one : watched_) {
    const bool is_recent = began - one.since < kDormant;
    const bool is_waiting = one.place.state != 0 && !is_plain_sleep(one.place);
    const bool is_due = began - one.until >= kStalled;
    if ((one.has_run && (is_recent || request.restates)) || woken_.contains(one.thread.tid) ||
        (is_waiting && is_due)) {
      active.push_back(&one);
    } else if (request.reads_dormant && is_due) {
      dormant.push_back(&one);
    }
  }
  woken_.clear();
  // The thread that was read longest ago goes first, so a short round neglects none for good.
  const auto check_until = [&](std::vector<Watched*>& due, size_t least, Time deadline) {
    std::ranges::sort(due, {}, &Watched::until);
    for (size_t i = 0; i < due.size() && (i < least || now() < deadline); ++i) {
      if (request.restates) due[i]->next_report = {};
      check(*due[i]);
    }
  };
  check_until(active, scaled(kLeastRead), request.deadline - (dormant.empty() ? Duration{} : time / 4));
  check_until(dormant, 0, request.deadline);
  for (Watched& one : watched_) {
    if (request.ends_periods) end_period(one);
  }
  std::erase_if(watched_, [&](const Watched& one) { return !one.file && known_.erase(one.thread.tid) > 0; });
  seen_.has_load_stalled = is_load_stalled();
  return std::exchange(seen_, {});
}

bool ThreadWatcher::is_load_stalled() const {
  size_t stalled = 0, running = 0;
  for (const Watched& one : watched_) {
    if (one.tally.is_busy() && one.until - one.since < kDormant) ++(one.place.state != 0 ? stalled : running);
  }
  return stalled > running;
}

// Active threads go first, and of those the newest: when many short tasks come and go, the older ones have
// exited.
void ThreadWatcher::admit(size_t least, Time deadline) {
  for (auto& [thread, is_active] : offered_) is_active |= woken_.contains(thread.tid);
  std::ranges::stable_partition(offered_, [](const auto& offer) { return !offer.second; });
  for (size_t i = 0; i < kAdmissionsInRound && !offered_.empty(); ++i) {
    Watched fresh{offered_.back().first, offered_.back().second};
    if (now() >= deadline && (i >= least || !fresh.has_run)) break;
    offered_.pop_back();
    fresh.file = open_run_times(fresh.thread);
    const std::optional<RunTimes> reading = read_run_times(fresh.file);
    if (!reading) {
      known_.erase(fresh.thread.tid);
      continue;
    }
    fresh.first = *reading;
    fresh.since = fresh.until = now();
    fresh.next_report = kFirstReport;
    if (fresh.has_run) fresh.tally.begin(fresh.since, fresh.first);
    if (watched_.size() < most_threads_) {
      watched_.push_back(std::move(fresh));
      continue;
    }
    Watched& oldest = *std::ranges::min_element(watched_, {}, [](const Watched& one) {
      return std::tuple(one.has_run, one.place.state != 0 && !is_plain_sleep(one.place), one.since);
    });
    known_.erase(oldest.thread.tid);
    oldest = std::move(fresh);
  }
}

void ThreadWatcher::check(Watched& watched) {
  const Time before = now();
  const std::optional<RunTimes> reading = read_run_times(watched.file);
  if (!reading || reading->running_ns != watched.first.running_ns || reading->runs != watched.first.runs)
    return follow_run(watched, reading);
  watched.until = before;
  follow_stall(watched);
}

void ThreadWatcher::follow_stall(Watched& watched) {
  const Duration age = watched.until - watched.since;
  if (watched.place.state == 0) {
    if (age >= kStalled) inspect(watched);
  } else if (watched.place.state != 'I' && watched.has_run && age < kDormant && !watched.runnable_seen &&
             watched.until - watched.state_seen >= kStalled) {
    look_for_wakeup(watched);
  }
  if (watched.place.state == 0) return;
  const bool is_asleep = watched.place.state != 'R' && !watched.runnable_seen;
  watched.tally.add_look(watched.until, is_asleep ? &watched.place : nullptr);
  if (age >= 1s) end_period(watched);
  if (age >= watched.next_report) report_ongoing(watched);
}

void ThreadWatcher::follow_run(Watched& watched, const std::optional<RunTimes>& reading) {
  if (watched.place.state != 0) report_ended(watched, reading);
  if (!reading) {
    end_period(watched);
    return watched.file.reset();
  }
  const Time time = now();
  if (!watched.tally.is_open()) {
    const Duration waited{static_cast<int64_t>(reading->runnable_ns - watched.first.runnable_ns)};
    watched.tally.begin(std::max(watched.since, std::min(watched.until, time - waited)), watched.first);
  }
  watched.first = *reading;
  watched.since = watched.until = time;
  watched.has_run = true;
  watched.place = {};
  watched.runnable_seen.reset();
  watched.next_report = kFirstReport;
  if (!watched.tally.is_due(time)) return;
  end_period(watched);
  watched.tally.begin(time, *reading);
}

// A period ends when the thread was last seen to run, so it leaves out a stall that is still going on.
void ThreadWatcher::end_period(Watched& watched) {
  if (!watched.tally.is_open()) return;
  ThreadPeriod period = watched.tally.end(watched.thread, watched.since, watched.first);
  if (period.end > period.begin) seen_.periods.push_back(std::move(period));
}

bool ThreadWatcher::has_run_again(const Watched& watched) {
  return read_run_times(watched.file).value_or(RunTimes{}).runs != watched.first.runs;
}

void ThreadWatcher::inspect(Watched& watched) {
  const auto [pid, tid] = watched.thread;
  std::optional<ThreadStatus> status = read_thread(pid, tid);
  if (!status) return;
  if (status->state == 'D' && is_frozen(pid, tid)) status->state = 'T';
  WaitPlace place = find_wait_place(*status, kernel_owners_);
  // If the thread ran meanwhile, its state and stack may belong to another wait.
  if (has_run_again(watched)) return;
  watched.tally.note_status(*status);
  watched.place = std::move(place);
  watched.state_seen = status->time;
  // A thread that runs without a tick also looks stalled, but has no stack to read.
  if (status->state == 'R' && !watched.place.stack.empty()) watched.runnable_seen = now();
  if (watched.place.lock) seen_.lock_waiters.push_back(watched.thread);
}

// A thread that exits takes its figures with it, so a wait for a CPU just before that is seen only here.
void ThreadWatcher::look_for_wakeup(Watched& watched) {
  const std::optional<ThreadStatus> status =
      watched.place.state != 'R' ? read_thread(watched.thread.pid, watched.thread.tid) : std::nullopt;
  if (!status || has_run_again(watched)) return;
  if (status->state == 'R') {
    watched.runnable_seen = now();
  } else {
    watched.state_seen = status->time;
  }
}

void ThreadWatcher::sample_in_turn(Time deadline) {
  const Time time = now();
  std::vector<Watched*> due;
  for (Watched& one : watched_) {
    if (one.file && one.place.state == 0 && one.until == one.since &&
        one.tally.wants_look(one.until, one.first))
      due.push_back(&one);
  }
  const auto is_beside = [own = Cpu{static_cast<uint32_t>(sched_getcpu())}](const Watched* one) {
    return one->tally.is_busy() && one->tally.cpu() == own;
  };
  seen_.is_in_the_way = std::ranges::any_of(due, is_beside);
  std::ranges::sort(due, std::greater{}, [&](const Watched* one) {
    return one->tally.urgency(time) * (is_beside(one) ? 0.1 : 1);
  });
  for (size_t i = 0; i < due.size() && (i < kLeastSampled || now() < deadline); ++i) sample(*due[i]);
}

void ThreadWatcher::sample(Watched& watched) {
  constexpr int kAttempts = 3;
  std::optional<ThreadStatus> status;
  WaitPlace place;
  // A sleep can end before its stack has been read.
  for (int attempt = 0; attempt < kAttempts && place.stack.empty() && place.state != 'I'; ++attempt) {
    status = read_thread(watched.thread.pid, watched.thread.tid);
    if (!status) return;
    if (status->state != 'R') {
      place = find_wait_place(*status, kernel_owners_);
    } else if (watched.tally.counts_ended_sleeps()) {
      place = find_ended_sleep(watched.thread).value_or(place);
    }
    if (place.state == 0 || !watched.tally.is_busy()) break;
  }
  watched.tally.note_status(*status);
  watched.tally.add_look(status->time, place.state != 0 ? &place : nullptr);
  if (place.lock) seen_.lock_waiters.push_back(watched.thread);
}

// A plain sleep is reported only on request, as most threads are in one.
void ThreadWatcher::report_ongoing(Watched& watched) {
  const Duration age = watched.until - watched.since;
  const bool is_requested = watched.next_report == Duration::zero();
  watched.next_report = age + std::clamp(age, kFirstReport, kLongestBetweenReports);
  const bool is_routine = is_plain_sleep(watched.place) && !watched.runnable_seen;
  if (watched.place.state == 'I' || (is_routine && !is_requested)) return;
  if (!watched.runnable_seen) look_for_wakeup(watched);
  const std::optional<uint64_t> switches = count_switches(watched.thread.pid, watched.thread.tid);
  const Time time = now();
  if (!switches || has_run_again(watched)) return;
  if (watched.runnable_seen) {
    seen_.waits.push_back(
        {watched.thread, *watched.runnable_seen, time, {'R', watched.place.stack}, switches});
  } else if (watched.place.state != 'R') {
    seen_.waits.push_back({watched.thread, watched.since, watched.state_seen, watched.place, switches});
    if (watched.place.lock) seen_.lock_waiters.push_back(watched.thread);
  }
}

// The thread first ran again after `until`, and it had waited for a CPU for at most `waited` by then. So it
// was still asleep at `until` - `waited`. All of `waited` lies in the past, so that wait began by now -
// `waited`, and if that is before `until`, it lasted at least until then.
void ThreadWatcher::report_ended(Watched& watched, const std::optional<RunTimes>& reading) {
  Time asleep_until = watched.state_seen, runnable_from = watched.runnable_seen.value_or(kEndOfTime);
  if (reading) {
    const Duration waited{static_cast<int64_t>(reading->runnable_ns - watched.first.runnable_ns)};
    asleep_until = std::max(asleep_until, watched.until - waited);
    runnable_from = std::min(runnable_from, now() - waited);
  }
  if (watched.place.state != 'R' && watched.place.state != 'I')
    seen_.waits.push_back({watched.thread, watched.since, asleep_until, watched.place});
  if (watched.until - runnable_from >= kPeriod)
    seen_.waits.push_back({watched.thread, runnable_from, watched.until, {'R', watched.place.stack}});
}

}  // namespace kreel::recorder
