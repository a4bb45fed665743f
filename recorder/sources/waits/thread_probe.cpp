#include "recorder/sources/waits/thread_probe.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

using thread_notes::Lock;

bool has_frame(const WaitPlace& place, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(place.stack, [&](const std::string& frame) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(frame, part); });
  });
}

// The file has the call's number, its six arguments, the stack pointer and the program counter. glibc waits
// for a mutex until its first word is no longer 2, and keeps the owner's id in the third. A mutex with
// priority inheritance has that id in its first word.
void read_futex_call(const ThreadStatus& status, WaitPlace& place) {
  constexpr uint64_t kContended = 2, kOwnerOffset = 8;
  const std::string text = try_read_file(thread_file(status.pid, status.tid, "syscall")).value_or("");
  std::string_view rest = text;
  std::array<uint64_t, 9> words{};
  for (uint64_t& word : words) word = parse_hex(take_word(rest));
  place.user_address = words.back();
  const auto operation = static_cast<int>(words[2]) & FUTEX_CMD_MASK;
  if (operation == FUTEX_WAIT && words[3] == kContended) place.owner_address = words[1] + kOwnerOffset;
  if (operation == FUTEX_LOCK_PI) place.owner_address = words[1];
  if (place.owner_address != 0) place.lock = Lock::user_mutex;
}

}  // namespace

UniqueFd open_run_times(ThreadId thread) {
  return UniqueFd(open(thread_file(thread.pid, thread.tid, "schedstat").c_str(), O_RDONLY | O_CLOEXEC));
}

std::optional<RunTimes> read_run_times(const UniqueFd& file) {
  std::array<char, 96> buffer;
  const ssize_t size = pread(file.get(), buffer.data(), buffer.size(), 0);
  if (size <= 0) return std::nullopt;
  std::string_view text(buffer.data(), static_cast<size_t>(size));
  const auto next = [&] { return to_integer<uint64_t>(take_word(text)).value_or(0); };
  return RunTimes{next(), next(), next()};
}

WaitPlace find_wait_place(const ThreadStatus& status, const KernelLockOwners& kernel_owners,
                          bool in_any_state) {
  constexpr Pid kKthreadd{2};
  WaitPlace place{status.state == 't' ? 'T' : status.state};
  const bool is_wanted =
      contains("DRT", place.state) || (place.state == 'S' && (in_any_state || status.parent != kKthreadd));
  if (!is_wanted) return {'I'};
  place.stack = read_kernel_stack(status.pid, status.tid);
  if (place.state == 'R' || place.state == 'T') return place;
  if (place.state == 'D') {
    if (kernel_owners && kernel_owners(status.tid)) place.lock = Lock::mutex;
  } else if (has_frame(place, {"futex"})) {
    read_futex_call(status, place);
  } else if (has_frame(place, {"lock_inode_wait", "fcntl_setlk", "lock_file_wait", "sys_flock"})) {
    place.lock = Lock::file;
  }
  return place;
}

std::optional<WaitPlace> find_ended_sleep(ThreadId thread) {
  std::vector<std::string> stack = read_kernel_stack(thread.pid, thread.tid);
  if (stack.empty()) return std::nullopt;
  const auto stopped_in = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](std::string_view one) { return stack.front().starts_with(one); });
  };
  if (stopped_in({"submit_bio_wait", "bio_await", "folio_wait_", "wait_on_page_", "__wait_on_buffer",
                  "__sync_dirty_buffer", "__iomap_dio_rw", "jbd2_log_wait_commit", "xlog_wait",
                  "xlog_cil_force", "wait_log_commit"})) {
    return WaitPlace{'D', std::move(stack)};
  }
  if (stopped_in({"ep_poll", "do_epoll_wait", "do_select", "do_sys_poll", "do_poll", "poll_schedule_timeout",
                  "pipe_read", "anon_pipe_read", "sk_wait_data", "unix_stream_read_generic",
                  "unix_stream_data_wait", "__skb_wait_for_more_packets", "eventfd_read"})) {
    return WaitPlace{'S', std::move(stack)};
  }
  return std::nullopt;
}

}  // namespace kreel::recorder
