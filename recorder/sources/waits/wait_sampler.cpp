#include "recorder/sources/waits/wait_sampler.h"

#include <sched.h>

#include <algorithm>
#include <mutex>

#include "recorder/machine/clock.h"
#include "recorder/threads/cpu_guard.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// By WaitSampler::Beside: the part of its allowance that the sampler takes.
constexpr std::array kPartTaken{1.0, 0.7, 0.35};
// The stride while the sampler is short of time. It does not apply when the sampler is alone.
constexpr int kStrideWhenShort = 4;
// Credit is saved for this many rounds. With a debt of as many, the sampler is short of time.
constexpr int kRoundsOfCredit = 8;
constexpr Duration kBetweenHolders = 90ms, kBetweenMoves = 400ms;
constexpr size_t kWaitersAtOnce = 4;
constexpr Duration kLastRound = 20ms;
// A new thread must be read about this soon after it starts, so that two rounds see a first wait of 300 ms.
constexpr Duration kLongestUnread = 3 * ThreadWatcher::kPeriod;
// How long before a round the drain thread wakes up to offer new threads.
constexpr Duration kOfferLead = 10ms;

template <typename Item>
void append_up_to(size_t most, std::vector<Item>& all, std::vector<Item> more) {
  if (all.size() < most) std::ranges::move(more, std::back_inserter(all));
}

// An ordinary thread could wait for a CPU behind the very task that starves the others. The lowest real-time
// priority moves it to another CPU, and delays no real-time task. Without the privilege, it stays as it is.
void become_real_time() {
  const sched_param lowest{1};
  sched_setscheduler(0, SCHED_FIFO, &lowest);
}

}  // namespace

// A read of /proc can hang, and the worker is then abandoned. So it shares nothing else with the sampler.
struct WaitSampler::Shared : std::enable_shared_from_this<Shared> {
  Shared(const Options& options, Inbox& to_drain, Worker& for_rounds, Worker& for_holders)
      : most_waiting(options.most_threads),
        share(options.share),
        watcher(most_waiting, options.kernel_owners),
        finder(options.kernel_owners),
        inbox(&to_drain),
        round_worker(&for_rounds),
        holder_worker(&for_holders) {}

  void round(bool is_last) {
    std::unique_lock lock(mutex);
    const auto [beside, is_paused, least_stride] = mode;
    const auto allowance =
        std::chrono::duration_cast<Duration>(ThreadWatcher::kPeriod * share * kPartTaken[raw(beside)]);
    // This includes the cost of waking this thread.
    const Duration used = thread_cpu_time();
    const Duration earned = allowance * stride / least_stride;
    credit = std::clamp(credit + earned - (used - std::exchange(cpu_time, used)) - std::exchange(debt, {}),
                        -3 * kRoundsOfCredit * allowance, kRoundsOfCredit * allowance);
    const bool is_short = beside != Beside::nothing && credit < -kRoundsOfCredit * allowance;
    stride = is_short ? kStrideWhenShort : least_stride;
    if (round_worker != nullptr) round_worker->set_period(stride * ThreadWatcher::kPeriod);
    if (is_paused) return;
    for (const auto& [thread, is_active] : offers) watcher.offer(thread, is_active);
    offers.clear();
    const bool is_restating = std::exchange(restates, false) || is_last;
    const ThreadWatcher::Request request{now() + (is_last ? kLastRound : std::min(credit, 2 * allowance)),
                                         beside == Beside::nothing, is_restating, is_last, stride};
    lock.unlock();
    ThreadWatcher::Sightings seen = watcher.round(request);
    lock.lock();
    // Where events show when a wait ends, the samples need only show those that have not ended.
    const bool is_alone = mode.beside == Beside::nothing;
    std::erase_if(seen.waits, [&](const SampledWait& wait) { return !wait.switches && !is_alone; });
    append_up_to(most_waiting, waits, std::move(seen.waits));
    append_up_to(most_waiting, periods, std::move(seen.periods));
    has_load_stalled |= seen.has_load_stalled && is_alone;
    if (inbox != nullptr && (has_load_stalled || is_restating)) inbox->post([] {});
    ask_for_holders(std::move(seen.lock_waiters));
    if (!seen.is_in_the_way || now() < next_move || holder_worker == nullptr || holder_worker->is_busy())
      return;
    next_move = now() + least_stride * kBetweenMoves;
    const std::function<void()> move = prepare_to_leave_cpu(*holder_worker);
    lock.unlock();
    move();
  }

  void ask_for_holders(std::vector<ThreadId> waiters) {
    if (waiters.empty() || holder_worker == nullptr || holder_worker->is_busy() || now() < next_holders)
      return;
    next_holders = now() + kBetweenHolders;
    // Take a different few each time.
    std::ranges::rotate(waiters, waiters.begin() + static_cast<ptrdiff_t>(turn++ % waiters.size()));
    waiters.resize(std::min(waiters.size(), kWaitersAtOnce));
    holder_worker->start([self = shared_from_this(), waiters] { self->find_holders(waiters); });
  }

  void find_holders(const std::vector<ThreadId>& waiters) {
    const Duration before = thread_cpu_time();
    std::vector<LockSighting> found;
    for (const ThreadId waiter : waiters) {
      if (std::ranges::count(found, waiter.tid, [](const auto& one) { return one.waiter.tid; }) == 0)
        append_up_to(most_waiting, found, finder.follow(waiter));
    }
    const std::scoped_lock lock(mutex);
    for (const LockSighting& one : found) {
      if (offers.size() < most_waiting) offers.push_back({{one.owner_pid, one.owner.tid}, true});
    }
    append_up_to(most_waiting, locks, std::move(found));
    debt += thread_cpu_time() - before;
  }

  const size_t most_waiting;  // in each of the lists below
  const double share;
  ThreadWatcher watcher;
  HolderFinder finder;

  std::mutex mutex;  // for the rest
  Inbox* inbox;      // these three are null once the sampler has gone
  Worker* round_worker;
  Worker* holder_worker;
  Mode mode;
  int stride = 1;
  bool restates = false;
  bool has_load_stalled = false;
  Duration credit{}, cpu_time{};
  Duration debt{};  // what finding holders has cost
  Time next_holders{}, next_move{};
  size_t turn = 0;
  std::vector<std::pair<ThreadId, bool>> offers;
  std::vector<SampledWait> waits;
  std::vector<ThreadPeriod> periods;
  std::vector<LockSighting> locks;
};

WaitSampler::WaitSampler(Options options, Inbox& inbox, ProcessTable& processes, KernelSymbols& symbols,
                         TraceWriter& writer)
    : most_threads_(options.most_threads),
      on_load_stalled_(std::move(options.on_load_stalled)),
      processes_(processes),
      writer_(writer),
      notes_(processes, symbols, writer) {
  shared_ = std::make_shared<Shared>(options, inbox, watching_, finding_holders_);
  processes.visit_living([this](const Task& task) {
    if (shared_->offers.size() < most_threads_ * 3 / 4) offer(task, /*is_active=*/false);
  });
  finding_holders_.start(become_real_time);
  watching_.start(become_real_time);
  watching_.repeat(now(), ThreadWatcher::kPeriod, [shared = shared_] { shared->round(false); });
}

WaitSampler::~WaitSampler() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->inbox = nullptr;
  shared_->round_worker = shared_->holder_worker = nullptr;
}

// When events are turned on, they show how a wait ends, but only a sample shows that it has lasted until
// then.
void WaitSampler::set_mode(Mode mode) {
  if (mode == mode_) return;
  const std::scoped_lock lock(shared_->mutex);
  shared_->restates |= mode.beside > mode_.beside;
  shared_->mode = mode_ = mode;
  shared_->stride = shared_->restates ? 1 : mode.stride;
  watching_.set_period(shared_->stride * ThreadWatcher::kPeriod);
}

void WaitSampler::offer(const Task& task, bool is_active) {
  if (task.pid == writer_.info().recorder_pid || raw(task.pid) <= 0) return;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->offers.size() < most_threads_) shared_->offers.push_back({{task.pid, task.tid}, is_active});
}

Time WaitSampler::offers_due(Time now) const {
  if (mode_.beside != Beside::nothing) return kEndOfTime;
  const Duration period = mode_.stride * ThreadWatcher::kPeriod;
  const Time next = watching_.next_turn() - kOfferLead;
  return next + (now + kLongestUnread - next) / period * period;
}

void WaitSampler::write_notes(Time now) {
  std::unique_lock lock(shared_->mutex);
  // A short round admits only a few new threads. Do not waste those places on threads that have exited.
  std::erase_if(shared_->offers, [this](const auto& one) { return processes_.has_exited(one.first.tid); });
  const std::vector<SampledWait> waits = std::exchange(shared_->waits, {});
  std::vector<ThreadPeriod> periods = std::exchange(shared_->periods, {});
  const std::vector<LockSighting> locks = std::exchange(shared_->locks, {});
  const bool has_load_stalled = std::exchange(shared_->has_load_stalled, false);
  lock.unlock();
  if (has_load_stalled) on_load_stalled_();
  if (mode_.beside != Beside::every_switch) lacked_switches_ = now;
  notes_.advance(now);
  for (const SampledWait& wait : waits) notes_.write(wait);
  // The most active go first, in case there are too many. Beside every switch, only a priority is news.
  std::ranges::stable_sort(periods, std::greater{}, &ThreadPeriod::activity);
  for (const ThreadPeriod& period : periods) {
    const bool is_news =
        period.begin - 1s < lacked_switches_ || period.priority != thread_notes::kUsualPriority;
    if (is_news && period.activity() >= (period.end - period.begin) / 200) notes_.write(period);
  }
  for (const LockSighting& sighting : locks) notes_.write(sighting);
}

void WaitSampler::settle() {
  watching_.start([shared = shared_] { shared->round(true); });
  watching_.wait(now() + 5 * kLastRound);
}

}  // namespace kreel::recorder
