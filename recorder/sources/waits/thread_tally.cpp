#include "recorder/sources/waits/thread_tally.h"

#include <algorithm>

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostPlaces = 6;
// After this many like samples, a thread is looked at less often.
constexpr size_t kEnoughRepeats = 6;
constexpr Duration kSlowLook = 280ms;
constexpr uint64_t kRunsWhenBusy = 100;

Duration awake_time(const RunTimes& times) {
  return Duration(static_cast<int64_t>(times.running_ns + times.runnable_ns));
}

RunTimes since(const RunTimes& first, const RunTimes& last) {
  return {last.running_ns - first.running_ns, last.runnable_ns - first.runnable_ns, last.runs - first.runs};
}

// A thread that waits long for a CPU is often found just woken, however briefly it slept. And the place of a
// wait on a futex or for a lock cannot be read once it has ended. In both cases, ended sleeps would skew the
// shares of the places.
bool has_only_brief_sleeps(const ThreadPeriod& period) {
  constexpr Duration kBrief = 200us;
  const Duration asleep = period.end - period.begin - awake_time(period.times);
  const auto is_on_lock = [](const auto& sleep) { return sleep.place.user_address != 0 || sleep.place.lock; };
  return asleep < kBrief * static_cast<int64_t>(period.times.runs) &&
         Duration(static_cast<int64_t>(period.times.runnable_ns)) < asleep / 2 &&
         std::ranges::none_of(period.sleeps, is_on_lock);
}

}  // namespace

Duration ThreadPeriod::activity() const {
  Duration sum = awake_time(times);
  for (const Sleep& sleep : sleeps) {
    if (sleep.place.state == 'D' || sleep.place.lock) sum += sleep.weight;
  }
  return sum;
}

void ThreadTally::begin(Time time, const RunTimes& times) {
  period_.begin = looked_ = time;
  period_.times = times;
}

bool ThreadTally::is_due(Time now) const {
  return is_open() && now >= std::chrono::ceil<std::chrono::seconds>(period_.begin + 200ms);
}

ThreadPeriod ThreadTally::end(ThreadId thread, Time time, const RunTimes& times) {
  ThreadPeriod ended = std::exchange(period_, {.priority = period_.priority, .cpu = period_.cpu});
  ended.thread = thread;
  ended.end = time;
  ended.times = since(ended.times, times);
  if (time > ended.begin)
    awake_share_ = std::chrono::duration<double>(awake_time(ended.times)) / (time - ended.begin);
  is_busy_ = ended.times.runs >= kRunsWhenBusy;
  counts_ended_sleeps_ = is_busy_ && has_only_brief_sleeps(ended);
  return ended;
}

bool ThreadTally::wants_look(Time now, const RunTimes& times) const {
  if (!is_open()) return false;
  if (looked_ == period_.begin || now <= period_.begin) return true;
  const bool sleeps = awake_time(since(period_.times, times)) < (now - period_.begin) * 19 / 20;
  return sleeps && (repeats_ < kEnoughRepeats || now - looked_ >= kSlowLook);
}

double ThreadTally::urgency(Time now) const {
  // A thread whose priority and CPU are not known yet is probably new, and worth a look.
  const bool is_notable = was_held_up_ || period_.cpu == Cpu::none;
  return std::chrono::duration<double>(now - looked_).count() *
         (0.02 + std::min(awake_share_, 0.5) + (is_notable ? 0.5 : 0));
}

void ThreadTally::note_status(const ThreadStatus& status) {
  period_.priority = status.priority;
  period_.cpu = status.cpu;
}

void ThreadTally::add_look(Time time, const WaitPlace* place) {
  // The first look of a period comes just after its start, and stands for as much time as any other.
  const Duration weight = std::max<Duration>(elapsed(std::exchange(looked_, time), time), 40ms);
  if (place == nullptr || !is_open()) return;
  std::vector<ThreadPeriod::Sleep>& sleeps = period_.sleeps;
  const auto index = static_cast<size_t>(
      std::ranges::find_if(sleeps, [&](const auto& known) { return known.place.is_at(*place); }) -
      sleeps.begin());
  if (index == kMostPlaces) return;
  if (index == sleeps.size()) sleeps.push_back({*place});
  ++sleeps[index].samples;
  sleeps[index].weight += weight;
  const bool is_plain = place->state != 'D' && !place->lock;
  was_held_up_ = !is_plain;
  repeats_ = std::exchange(last_sleep_, index) == index && is_plain ? repeats_ + 1 : 0;
}

}  // namespace kreel::recorder
