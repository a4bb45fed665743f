#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "analyzer/models/time/account.h"

namespace kreel::analyzer {

// Keeps the accounts of all threads in bounded memory.
//
// Time is divided into cells, and like bookings in one cell become one. When there are too many bookings, the
// cells grow. If that does not suffice, the smallest bookings lose their stacks. No time is ever lost, and no
// booking is merged across an end of the window, so sums over the window stay exact.
class AccountBook {
 public:
  static constexpr size_t kMostBookings = 1 << 20;

  explicit AccountBook(TimeRange window, size_t most_bookings = kMostBookings);

  // Of the thread that now has this id. Only a notable thread is sure to get an account of its own.
  Account& of(const Task& task, bool is_notable = true);
  Account* find(Tid tid) const;
  // The next thread with this id gets a new account.
  void retire(Tid tid) { current_.erase(tid); }
  // Ends every account at the start of the gap. New ones begin at its end.
  void retire_all(TimeRange gap);
  const std::deque<Account>& all() const { return accounts_; }
  std::deque<Account>& all() { return accounts_; }

  // Whether bookings at this time are kept. A few seconds around the window are.
  bool covers(TimeRange range) const { return kept_.touches(range.begin, range.end); }
  void add(Account& account, const Booking& booking);
  // The same, but a few calls later, when the memory that it needs has been fetched. add() and settle() do
  // not wait.
  void add_soon(Account& account, const Booking& booking);
  void settle();
  void add(Account& account, const LockWait& wait);
  bool has_lost_stacks() const { return has_lost_stacks_; }

 private:
  std::pair<int64_t, int> cell_of(const Booking& booking) const;
  uint16_t hash_of(const Booking& booking) const;
  void divide(Account& account, const Booking& booking);
  void insert(Account& account, const Booking& booking);
  void shrink();
  void merge_cells(Account& account, bool keeps_peaks) const;

  const TimeRange window_, kept_;
  const size_t most_bookings_;
  Duration cell_;
  Time since_{};
  std::deque<Account> accounts_;
  absl::flat_hash_map<Tid, Account*> current_;
  absl::flat_hash_map<std::string, Account*> pools_;
  std::array<std::pair<Account*, Booking>, 16> waiting_;  // a ring
  size_t queued_ = 0, settled_ = 0;
  size_t bookings_ = 0;
  size_t shrinks_at_;
  size_t lock_waits_ = 0;
  bool has_lost_stacks_ = false;
};

}  // namespace kreel::analyzer
