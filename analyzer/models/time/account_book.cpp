#include "analyzer/models/time/account_book.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Beyond the first limit only notable threads get accounts, and beyond the second none.
constexpr size_t kManyAccounts = 100'000, kMostAccounts = 200'000, kMostPools = 4096;
constexpr size_t kMostLockWaits = 1 << 19;
// How many of a thread's latest bookings a new one is compared with.
constexpr size_t kSearched = 12;
// A booking this dense and long is a peak, which may be an incident.
constexpr double kPeakDensity = 0.2, kPeakTime = 100e6;

void merge(Booking& into, const Booking& more) {
  into.range = hull(into.range, more.range);
  into.time += more.time;
  into.count += more.count;
  into.samples += more.samples;
}

uint16_t& latest_key(Account& account, size_t position) {
  return account.latest_keys[position % account.latest_keys.size()];
}

bool is_peak(const Booking& booking) {
  return booking.time >= kPeakTime && booking.density() >= kPeakDensity;
}

}  // namespace

AccountBook::AccountBook(TimeRange window, size_t most_bookings)
    : window_(window),
      kept_(widened(window, 3s)),
      most_bookings_(most_bookings),
      cell_(std::clamp<Duration>(length_of(window) / 512, 100us, 25ms)),
      shrinks_at_(most_bookings) {}

Account* AccountBook::find(Tid tid) const {
  const auto found = current_.find(tid);
  return found != current_.end() ? found->second : nullptr;
}

Account& AccountBook::of(const Task& task, bool is_notable) {
  if (Account* known = find(task.tid)) {
    if (task.pid != Pid::unknown) known->task = task;
    return *known;
  }
  if (accounts_.size() < (is_notable ? kMostAccounts : kManyAccounts))
    return *(current_[task.tid] = &accounts_.emplace_back(Account{task, accounts_.size(), since_}));
  const Comm name = pools_.size() < kMostPools ? task.comm : Comm("[others]");
  Account*& pool = pools_[std::string(name.view())];
  if (pool == nullptr)
    pool =
        &accounts_.emplace_back(Account{.task = {.comm = name}, .number = accounts_.size(), .is_pool = true});
  return *pool;
}

void AccountBook::retire_all(TimeRange gap) {
  for (Account& account : accounts_)
    account.exit = account.is_pool ? account.exit : std::min(account.exit, gap.begin);
  current_.clear();
  since_ = gap.end;
}

std::pair<int64_t, int> AccountBook::cell_of(const Booking& booking) const {
  const Time begin = booking.range.begin;
  return {begin.time_since_epoch() / cell_, begin < window_.begin ? -1 : begin >= window_.end ? 1 : 0};
}

uint16_t AccountBook::hash_of(const Booking& booking) const {
  return static_cast<uint16_t>(absl::HashOf(booking.key(), cell_of(booking)));
}

void AccountBook::add_soon(Account& account, const Booking& booking) {
  auto& slot = waiting_[queued_ % waiting_.size()];
  if (queued_ - settled_ == waiting_.size()) {
    divide(*slot.first, slot.second);
    ++settled_;
  }
  slot = {&account, booking};
  __builtin_prefetch(&account.bookings);
  __builtin_prefetch(&account.latest_keys.back());
  if (const Account* halfway = waiting_[(++queued_ + waiting_.size() / 2) % waiting_.size()].first)
    __builtin_prefetch(std::to_address(halfway->bookings.end()), 1);
}

void AccountBook::settle() {
  for (; settled_ < queued_; ++settled_) {
    const auto& [account, booking] = waiting_[settled_ % waiting_.size()];
    divide(*account, booking);
  }
}

void AccountBook::add(Account& account, const Booking& booking) {
  settle();
  divide(account, booking);
}

// Books the parts before, in and after the window separately.
void AccountBook::divide(Account& account, const Booking& booking) {
  if (booking.range.end <= booking.range.begin || booking.time <= 0) return;
  if (booking.range.begin >= window_.begin && booking.range.end <= window_.end)
    return insert(account, booking);
  for (const TimeRange zone :
       {TimeRange{kept_.begin, window_.begin}, window_, TimeRange{window_.end, kept_.end}}) {
    Booking part = booking;
    part.range = intersection(booking.range, zone);
    const double fraction = nanoseconds_in(part.range) / nanoseconds_in(booking.range);
    if (fraction == 0) continue;
    part.time *= fraction;
    if (booking.basis != Basis::span) part.count *= static_cast<float>(fraction);
    // Nothing says how a period's time divides, so a piece of it is no better than one sample.
    if (booking.basis == Basis::period && fraction < 0.9) part.samples = 1;
    insert(account, part);
  }
}

void AccountBook::insert(Account& account, const Booking& booking) {
  std::vector<Booking>& all = account.bookings;
  const auto key = booking.key();
  const uint16_t hash = hash_of(booking);
  for (size_t back = 1; back <= std::min(all.size(), kSearched) && length_of(booking.range) < cell_; ++back) {
    Booking& other = all[all.size() - back];
    if (latest_key(account, all.size() - back) != hash || other.key() != key) continue;
    if (length_of(other.range) < 2 * cell_ && cell_of(other) == cell_of(booking))
      return merge(other, booking);
    break;
  }
  latest_key(account, all.size()) = hash;
  all.push_back(booking);
  if (++bookings_ > shrinks_at_) shrink();
}

void AccountBook::merge_cells(Account& account, bool keeps_peaks) const {
  std::vector<Booking>& all = account.bookings;
  // Wakers are compared by number, as their addresses would give another order in each run.
  struct Sorted {
    int64_t cell;
    uint64_t kind, stacks, waker;
    Time begin;
    const Booking* booking;

    bool is_like(const Sorted& other) const {
      return cell == other.cell && booking->key() == other.booking->key();
    }
    auto operator<=>(const Sorted&) const = default;
  };
  std::vector<Sorted> sorted;
  sorted.reserve(all.size());
  for (const Booking& one : all) {
    const auto [cell, zone] = cell_of(one);
    const uint64_t waker = one.waker != nullptr ? one.waker->number + 1 : 0;
    sorted.push_back({cell * 4 + zone, uint64_t{raw(one.basis)} << 8 | raw(one.state),
                      uint64_t{raw(one.stack)} << 32 | raw(one.waker_stack),
                      waker << 40 | uint64_t{raw(one.source)} << 32 | raw(one.cpu), one.range.begin, &one});
  }
  std::ranges::sort(sorted);
  std::vector<Booking> merged;
  for (size_t i = 0; i < sorted.size(); ++i) {
    const Booking& one = *sorted[i].booking;
    if (i > 0 && sorted[i].is_like(sorted[i - 1])) {
      Booking both = merged.back();
      const bool has_peak = keeps_peaks && (is_peak(both) || is_peak(one));
      merge(both, one);
      if (!has_peak || is_peak(both)) {
        merged.back() = both;
        continue;
      }
    }
    merged.push_back(one);
  }
  std::ranges::stable_sort(merged, {}, [](const Booking& one) { return one.range.end; });
  merged.shrink_to_fit();
  all = std::move(merged);
  for (size_t i = all.size() - std::min(all.size(), kSearched); i < all.size(); ++i)
    latest_key(account, i) = hash_of(all[i]);
}

void AccountBook::shrink() {
  constexpr int kMostAttempts = 24;
  double least_time = 0;  // a smaller booking loses its stack
  for (int attempt = 0; attempt < kMostAttempts && bookings_ > most_bookings_ / 2; ++attempt) {
    const size_t before = std::exchange(bookings_, 0);
    if (cell_ < (attempt < kMostAttempts / 2 ? Duration(1min) : Duration(24h))) cell_ *= 2;
    for (Account& account : accounts_) {
      for (Booking& one : account.bookings) {
        if (one.time < least_time)
          one = {.range = one.range,
                 .time = one.time,
                 .basis = one.basis,
                 .state = one.state,
                 .count = one.count};
      }
      merge_cells(account, /*keeps_peaks=*/attempt < kMostAttempts / 2);
      bookings_ += account.bookings.size();
    }
    has_lost_stacks_ |= least_time > 0;
    if (cell_ >= 1s && bookings_ > before * 4 / 5) least_time = std::max(4 * least_time, 15e6);
  }
  shrinks_at_ = std::max(most_bookings_, 2 * bookings_);
}

void AccountBook::add(Account& account, const LockWait& wait) {
  LockWait* last = account.lock_waits.empty() ? nullptr : &account.lock_waits.back();
  if (last != nullptr && last->runs == wait.runs && last->holder == wait.holder) {
    last->seen = hull(last->seen, wait.seen);
    return;
  }
  account.lock_waits.push_back(wait);
  if (++lock_waits_ <= kMostLockWaits) return;
  // Keep every other one, and each thread's last.
  lock_waits_ = 0;
  for (Account& one : accounts_) {
    size_t left = one.lock_waits.size();
    std::erase_if(one.lock_waits, [&left](const LockWait&) { return left-- % 2 == 0; });
    lock_waits_ += one.lock_waits.size();
  }
}

}  // namespace kreel::analyzer
