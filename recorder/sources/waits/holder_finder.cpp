#include "recorder/sources/waits/holder_finder.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/strings.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;
using thread_notes::Lock;

constexpr size_t kLongestChain = 8;
// While /proc/locks is read, nobody can take a file lock. So it is read seldom, and only its start.
constexpr Duration kBetweenFileLocks = 1s, kFileLocksStayValid = 100ms;
constexpr size_t kMostFileLockBytes = 32 << 10;

std::optional<LockOwner> find_mutex_owner(ThreadId waiter, uint64_t address) {
  uint32_t word = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
  const iovec here{&word, sizeof word}, there{reinterpret_cast<void*>(address), sizeof word};
  if (process_vm_readv(raw(waiter.tid), &here, 1, &there, 1, 0) != sizeof word) return std::nullopt;
  const std::optional<Tid> owner =
      find_thread_by_own_id(waiter.pid, Tid{static_cast<int32_t>(word & FUTEX_TID_MASK)});
  return owner ? std::optional(LockOwner{*owner, Lock::user_mutex}) : std::nullopt;
}

}  // namespace

// A holder's line is followed by those of its waiters:
//   1: POSIX  ADVISORY  WRITE 812 fe:00:1234 0 EOF
//   1: -> POSIX  ADVISORY  WRITE 930 fe:00:1234 0 EOF
std::optional<Pid> find_file_lock_holder(std::string_view locks, Pid waiter) {
  std::optional<int32_t> holder;
  for (std::string_view line : split(locks, '\n')) {
    take_word(line);
    const bool is_waiter = take_word(line) == "->";
    for (int skipped = is_waiter ? 0 : 1; skipped < 3; ++skipped) take_word(line);
    const std::optional<int32_t> pid = to_integer<int32_t>(take_word(line));
    if (!is_waiter) holder = pid;
    if (is_waiter && pid == raw(waiter) && holder > 0) return Pid{holder.value_or(0)};
  }
  return std::nullopt;
}

std::optional<LockOwner> HolderFinder::find_owner(ThreadId waiter, const WaitPlace& place) {
  if (place.lock == Lock::user_mutex) return find_mutex_owner(waiter, place.owner_address);
  if (place.lock == Lock::mutex) return kernel_owners_ ? kernel_owners_(waiter.tid) : std::nullopt;
  if (place.lock != Lock::file) return std::nullopt;
  if (now() >= next_file_locks_) {
    const Time began = now();
    file_locks_.clear();
    read_lines_while("/proc/locks", [this](std::string_view line) {
      return file_locks_.append(line).append("\n").size() < kMostFileLockBytes;
    });
    file_locks_read_ = now();
    next_file_locks_ = file_locks_read_ + std::max(kBetweenFileLocks, 20 * (file_locks_read_ - began));
  }
  if (now() - file_locks_read_ > kFileLocksStayValid) return std::nullopt;
  const std::optional<Pid> holder = find_file_lock_holder(file_locks_, waiter.pid);
  return holder ? std::optional(LockOwner{Tid{raw(*holder)}, Lock::file}) : std::nullopt;
}

std::vector<LockSighting> HolderFinder::follow(ThreadId waiter) {
  std::vector<LockSighting> chain;
  const auto is_in_chain = [&](const LockSighting& link) { return link.waiter.tid == waiter.tid; };
  while (chain.size() < kLongestChain && std::ranges::none_of(chain, is_in_chain)) {
    const UniqueFd file = open_run_times(waiter);
    const std::optional<RunTimes> before = read_run_times(file);
    const std::optional<ThreadStatus> status = read_thread(waiter.pid, waiter.tid);
    if (!before || !status) break;
    WaitPlace place = find_wait_place(*status, kernel_owners_, /*in_any_state=*/true);
    const std::optional<LockOwner> owner = find_owner(waiter, place);
    const std::optional<Pid> pid = owner ? process_of(owner->tid) : std::nullopt;
    const std::optional<ThreadStatus> holder = owner && pid ? read_thread(*pid, owner->tid) : std::nullopt;
    if (!owner || !holder) break;
    WaitPlace holder_place = find_wait_place(*holder, kernel_owners_, /*in_any_state=*/true);
    // If the waiter ran meanwhile, it may have had the lock.
    if (read_run_times(file).value_or(RunTimes{}).runs != before->runs) break;
    chain.push_back(
        {status->time, waiter, std::move(place), before->runs, *owner, holder->pid, std::move(holder_place)});
    if (!chain.back().owner_place.lock) break;
    waiter = {holder->pid, holder->tid};
  }
  return chain;
}

}  // namespace kreel::recorder
