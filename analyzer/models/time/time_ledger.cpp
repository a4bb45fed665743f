#include "analyzer/models/time/time_ledger.h"

#include "analyzer/replay/partial_recording.h"
#include "format/base/limits.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;
using namespace thread_notes;

constexpr Duration kNotable = 50ms;
// A period's time is placed around the spans in it that are at least this long.
constexpr Duration kLongSpan = 40ms;
constexpr size_t kMostSleepsInPeriod = 16, kMostUsualSleeps = 1 << 16;

TaskState state_in(const Event& event, size_t slot) {
  const char letter = static_cast<char>(event.record.values[slot]);
  return parse_task_state({&letter, 1});
}

double amount_in(const Event& event, size_t slot) {
  return static_cast<double>(duration_in(event, slot).count());
}

int priority_from(uint64_t value) { return static_cast<int>(std::min<uint64_t>(value, kLowestPriority)); }

}  // namespace

TimeLedger::TimeLedger(Replay& replay)
    : replay_(replay), scheduler_(replay.model<Scheduler>()), book_(replay.selection().range) {
  using enum TaskState;
  scheduler_.keep_stacks();
  scheduler_.on_span({running, runnable, sleeping, blocked, idle, stopped}, [this](const TaskSpan& span) {
    if (book_.covers({span.begin, span.end})) book_.add_soon(account_of(span), booking_of(span));
  });
  const EventType* samples = find_cpu_samples(replay.info());
  if (const auto period = samples != nullptr ? sampling_period_of(*samples) : std::nullopt)
    replay.on(*samples, {}, [this, period](const Event& event) { on_cpu_sample(event, *period); });
  const EventType* switches = scheduler_.events().switches;
  if (const Field* priority = switches != nullptr ? switches->find_integer("prev_prio") : nullptr) {
    replay.on(*switches, {priority}, [this, priority](const Event& event) {
      const int64_t value = event.record.signed_integer(*priority);
      if (Account* account = value != kUsualPriority ? book_.find(event.task->tid) : nullptr)
        account->priority = priority_from(static_cast<uint64_t>(std::max<int64_t>(value, 0)));
    });
  }
  subscribe_to_notes();
  replay.on_gap([this](const Gap& gap) {
    if (gap.is_between_files()) book_.retire_all({gap.begin, gap.end});
  });
}

void TimeLedger::subscribe_to_notes() {
  replay_.on(Note::task_start, [this](const Event& event) { book_.retire(event.task->tid); });
  replay_.on(Note::task_exit, [this](const Event& event) {
    if (Account* account = book_.find(event.task->tid)) account->exit = event.time;
  });
  replay_.on_note(make_sleep_type(), [this](const Event& event) {
    if (std::exchange(sleeper_, event.task->tid) != event.task->tid) sleeps_.clear();
    const TaskState state = state_in(event, kSleepState);
    if (sleeps_.size() == kMostSleepsInPeriod || !is_asleep(state)) return;
    sleeps_.push_back({state, replay_.stacks().keep(event.stack), std::max(amount_in(event, kSamples), 1.0),
                       std::max(amount_in(event, kWeight), 1.0)});
  });
  replay_.on_note(make_time_type(), [this](const Event& event) {
    if (std::exchange(sleeper_, Tid::unknown) != event.task->tid) sleeps_.clear();
    if (raw(event.task->tid) > 0) on_period(event);
  });
  replay_.on_note(make_lock_holder_type(), [this](const Event& event) {
    held_ = {.holder = &book_.of(*event.task),
             .holder_state = state_in(event, 0),
             .holder_stack = replay_.stacks().keep(event.stack)};
  });
  replay_.on_note(make_lock_wait_type(), [this](const Event& event) { on_lock_wait(event); });
}

Account& TimeLedger::account_of(const TaskSpan& span) {
  Account& account = book_.of(span.task, span.duration() >= kNotable);
  account.in_scope = span.in_scope;
  return account;
}

Booking TimeLedger::booking_of(const TaskSpan& span) {
  Booking booking{
      .range = {span.begin, span.end}, .time = nanoseconds_in({span.begin, span.end}), .state = span.state};
  if (!is_asleep(span.state)) {
    booking.cpu = span.cpu;
    return booking;
  }
  booking.stack = span.stack;
  booking.source = span.waker.source;
  if (booking.source == WakeSource::unknown) return booking;
  booking.waker_stack = replay_.stacks().kernel_part(span.waker.stack);
  if (booking.source != WakeSource::interrupt && raw(span.waker.task.tid) > 0)
    booking.waker = &book_.of(span.waker.task, span.duration() >= kNotable);
  return booking;
}

void TimeLedger::on_cpu_sample(const Event& event, Duration period) {
  const TimeRange range{std::max(event.time - period, Time{}), event.time};
  if (raw(event.task->tid) <= 0 || !book_.covers(range)) return;
  book_.add(book_.of(*event.task, false), {.range = range,
                                           .time = nanoseconds_in(range),
                                           .basis = Basis::sample,
                                           .state = TaskState::running,
                                           .cpu = event.cpu,
                                           .stack = replay_.stacks().keep(event.stack),
                                           .samples = 1});
}

// Adds up the spans that are already booked in the period, and returns the stretches between the long ones.
std::vector<TimeRange> TimeLedger::find_holes(const Account& account, TimeRange period,
                                              TimeByState& known) const {
  constexpr size_t kMostEarlier = 64, kMostSearched = 4096;
  std::vector<TimeRange> covered, holes;
  size_t earlier = 0, searched = 0;
  for (auto one = account.bookings.rbegin();
       one != account.bookings.rend() && earlier < kMostEarlier && ++searched < kMostSearched; ++one) {
    const TimeRange part = intersection(one->range, period);
    earlier += one->range.end <= period.begin ? 1U : 0U;
    if (one->basis != Basis::span || part.end <= part.begin) continue;
    if (length_of(part) >= kLongSpan && one->density() > 0.99) covered.push_back(part);
    known[raw(one->state)] += one->density() * nanoseconds_in(part);
  }
  std::ranges::sort(covered, {}, &TimeRange::begin);
  covered.push_back({period.end, period.end});
  for (Time reached = period.begin; const TimeRange span : covered) {
    if (span.begin > reached) holes.push_back({reached, span.begin});
    reached = std::max(reached, span.end);
  }
  return holes;
}

void TimeLedger::on_period(const Event& event) {
  const Time end = event.time - duration_in(event, kPeriodEndedAgo);
  const TimeRange whole{std::max(end - duration_in(event, kPeriod), Time{}), end};
  Account& account = book_.of(*event.task);
  account.priority = priority_from(event.record.values[kPriority]);
  if (!book_.covers(whole) || whole.end <= whole.begin) return;
  // Without a sample, the thread is taken to sleep where it mostly did in the period before.
  if (usual_sleep_.size() >= kMostUsualSleeps) usual_sleep_.clear();
  SleepSample& usual =
      usual_sleep_.try_emplace(event.task->tid, SleepSample{TaskState::sleeping, StackId::none, 1, 1})
          .first->second;
  if (sleeps_.empty()) {
    sleeps_.push_back({usual.state, usual.stack, 1, 1});
    usual_sleep_.erase(event.task->tid);
  } else {
    usual = *std::ranges::max_element(sleeps_, {}, &SleepSample::weight);
  }

  const uint64_t number = event.record.values[kCpu];
  const Cpu cpu = number < limits::kCpus ? Cpu{static_cast<uint32_t>(number)} : Cpu::none;
  std::vector<Booking> shares{
      {.time = amount_in(event, kRunning), .state = TaskState::running, .cpu = cpu},
      {.time = amount_in(event, kRunnable), .state = TaskState::runnable, .cpu = cpu}};
  const double asleep = std::max(0.0, nanoseconds_in(whole) - shares[0].time - shares[1].time);
  double weights = 0;
  for (const SleepSample& sleep : sleeps_) weights += sleep.weight;
  for (const SleepSample& sleep : sleeps_) {
    shares.push_back({.time = asleep * sleep.weight / weights,
                      .state = sleep.state,
                      .stack = sleep.stack,
                      .count = static_cast<float>(sleep.weight / weights),
                      .samples = static_cast<float>(sleep.samples)});
  }
  // Take away what the spans have accounted for, and fit the rest into the time that they leave.
  TimeByState known{}, noted{};
  book_.settle();
  const std::vector<TimeRange> holes = find_holes(account, whole, known);
  for (const Booking& share : shares) noted[raw(share.state)] += share.time;
  double left = nanoseconds_in(whole), rest = 0, room = 0;
  for (const double time : known) left -= time;
  for (Booking& share : shares) {
    if (share.time > 0) share.time *= std::max(0.0, 1 - known[raw(share.state)] / noted[raw(share.state)]);
    rest += share.time;
  }
  for (const TimeRange hole : holes) room += nanoseconds_in(hole);
  if (left < nanoseconds_in(whole) / 100 || rest <= 0) return;
  for (const TimeRange hole : holes) {
    for (Booking share : shares) {
      share.range = hole;
      share.basis = Basis::period;
      share.time *= left / rest * nanoseconds_in(hole) / room;
      share.count *= static_cast<float>(amount_in(event, kRuns) * nanoseconds_in(hole) / room);
      book_.add(account, share);
    }
  }
}

void TimeLedger::on_lock_wait(const Event& event) {
  LockWait wait = std::exchange(held_, {});
  const uint64_t* values = event.record.values;
  if (wait.holder == nullptr || static_cast<uint64_t>(raw(wait.holder->task.tid)) != values[kHolder] ||
      values[kLock] > raw(Lock::file)) {
    return;
  }
  const Time time = event.time - duration_in(event, kSeenAgo);
  wait.seen = {time, time};
  wait.runs = values[kWaiterRuns];
  wait.lock = static_cast<Lock>(values[kLock]);
  wait.is_shared = values[kIsShared] != 0;
  wait.stack = replay_.stacks().keep(event.stack);
  // A long wait is looked at ever more seldom, so looks far from the window count too.
  book_.add(book_.of(*event.task), wait);
}

void TimeLedger::refresh() {
  book_.settle();
  for (Account& account : book_.all()) account.open.reset();
  scheduler_.visit_open_spans([this](const TaskSpan& span) {
    if (span.end > span.begin) account_of(span).open = booking_of(span);
  });
}

}  // namespace kreel::analyzer
