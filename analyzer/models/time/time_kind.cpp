#include "analyzer/models/time/time_kind.h"

#include <algorithm>

#include "analyzer/models/kernel/kernel_frames.h"
#include "format/base/contains.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

using Globs = std::vector<std::string_view>;

struct Mark {
  TimeKind kind;
  std::string_view states;  // R stands for running
  Globs functions;
  Globs also;  // if any, one of these must be on the stack too
};

// The first mark that fits decides. Stacks from /proc and from BPF lack the scheduler's own functions, such
// as io_schedule, so their callers are listed too.
const std::vector<Mark>& own_marks() {
  using enum TimeKind;
  // clang-format off
  static const std::vector<Mark> marks{
      {frozen, "D", {"percpu_rwsem_wait", "__percpu_down_read"},
       {"vfs_write*", "do_iter_write", "mnt_want_write*", "*sb_start_*", "*page_mkwrite", "vfs_fallocate", "do_sys_ftruncate",
        "do_ftruncate", "aio_write", "io_write", "do_sendfile", "do_splice*", "xfs_trans_alloc"}},
      {kernel_lock, "D", {"__mutex_lock*", "rwsem_down_*", "percpu_rwsem_wait", "__down_common", "rt_mutex_slowlock*"}},
      {kernel_lock, "R", {"osq_lock", "*_spin_on_owner", "rwsem_optimistic_spin", "*queued_spin_lock_slowpath"}},
      // Background reclaim holds up nobody.
      {on_cpu, "R", {"kswapd", "kcompactd", "memory_reclaim"}},
      {idle, "DS", {"kswapd", "kcompactd", "memory_reclaim"}},
      {memory_limit, "RDS", {"*mem_cgroup_handle_over_high", "try_to_free_mem_cgroup_pages", "mem_cgroup_oom*",
                             "mem_cgroup_out_of_memory"}},
      {compaction, "RD", {"try_to_compact_pages", "__alloc_pages_direct_compact", "migration_entry_wait*"}},
      {reclaim, "RDS", {"try_to_free_pages", "reclaim_throttle", "*node_reclaim", "throttle_direct_reclaim"}},
      {writeback, "D", {"balance_dirty_pages*"}},
      {journal, "D", {"jbd2_log_wait_commit", "jbd2_complete_transaction", "wait_transaction_*", "start_this_handle",
                      "add_transaction_credits", "*jbd2_log_wait_for_space", "do_get_write_access", "xlog_wait*",
                      "xlog_cil_force*", "xlog_grant_head_wait", "xfs_log_force*", "wait_log_commit", "wait_for_commit",
                      "wait_current_trans"}},
      {page_fault, "DS", {"filemap_fault", "do_swap_page", "shmem_swapin*", "handle_userfault"}},
      {network, "D", {"rpc_wait_bit_killable", "nfs_wait_*"}},
      {disk, "D", {"io_schedule*", "submit_bio_wait", "bio_await*", "blk_*", "rq_qos_wait", "folio_wait_*", "wait_on_page_*",
                   "__folio_lock*", "__lock_page*", "__wait_on_buffer", "*sync_dirty_buffer", "__bread_*", "*_read_bh*",
                   "__lock_buffer", "*iomap_dio_rw", "*_direct_IO*", "dio_await*", "xfs_buf_iowait",
                   "wb_wait_for_completion", "blkdev_issue_*"}},
      {file_lock, "S", {"*lock_inode_wait", "fcntl_setlk*", "do_lock_file_wait", "*sys_flock"}},
      {user_lock, "S", {"futex_lock_pi"}},
      {child, "DS", {"do_wait", "kernel_wait*", "wait_for_vfork_done*", "kernel_clone"}},
      {pipe, "S", {"*pipe_read", "*pipe_write", "pipe_wait*", "fifo_open"}},
      {network, "S", {"sk_wait_data", "sk_stream_wait_*", "tcp_recvmsg*", "*inet_stream_connect", "unix_stream_*",
                      "__skb_wait_for_more_packets", "sock_alloc_send_pskb"}},
      {idle, "S", {"ep_poll", "do_epoll_*", "do_select", "do_sys_poll", "do_poll*", "futex_*", "do_futex", "*nanosleep*",
                   "*sigtimedwait", "*sigsuspend", "*sys_pause", "inet_csk_accept", "unix_accept", "n_tty_read",
                   "eventfd_read", "timerfd_read*", "signalfd_*", "inotify_read", "do_semtimedop", "do_msgrcv",
                   "read_events", "io_cqring_wait", "io_wq_worker", "devkmsg_read", "kvm_vcpu_block", "kthread"}},
  };
  // clang-format on
  return marks;
}

const std::vector<Mark>& waker_marks() {
  using enum TimeKind;
  static const std::vector<Mark> marks{
      {kernel_lock, "D", {"__mutex_unlock_slowpath*", "rwsem_wake*"}},
      {disk, "D", {"blk_update_request", "bio_endio"}},
      {child, "S", {"do_notify_parent"}},
      {network, "S", {"sock_def_readable", "sk_stream_write_space", "tcp_*", "unix_stream_sendmsg"}},
      {pipe, "S", {"*pipe_write", "*pipe_read"}},
      {user_lock, "S", {"kill_pid_info*", "*sys_kill"}},
  };
  return marks;
}

bool has_function(const CallStack& stack, const Globs& globs) {
  return std::ranges::any_of(stack, [&](const NamedFrame& frame) {
    // The compiler names copies of a function like "do_poll.constprop.0".
    const std::string_view name = std::string_view(frame.name).substr(0, frame.name.find('.'));
    return frame.in_kernel &&
           std::ranges::any_of(globs, [&](std::string_view glob) { return glob_matches(glob, name); });
  });
}

std::optional<TimeKind> find_mark(const std::vector<Mark>& marks, TaskState state, const CallStack& stack) {
  const std::string_view letter = state == TaskState::running ? "R" : to_string(state);
  for (const Mark& mark : marks) {
    if (contains(mark.states, letter) && has_function(stack, mark.functions) &&
        (mark.also.empty() || has_function(stack, mark.also))) {
      return mark.kind;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string_view to_string(TimeKind kind) {
  constexpr std::array<std::string_view, kTimeKinds> kNames{
      "on-cpu",     "interrupt",   "steal",     "cpu-wait",  "throttled",  "disk",
      "io-limit",   "writeback",   "journal",   "reclaim",   "compaction", "memory-limit",
      "page-fault", "kernel-lock", "user-lock", "file-lock", "frozen",     "network",
      "pipe",       "child",       "idle",      "stopped",   "unknown"};
  return kNames[raw(kind)];
}

TimeKind kind_by_stack(TaskState state, const CallStack& stack) {
  if (state == TaskState::runnable) return TimeKind::cpu_wait;
  if (state == TaskState::idle) return TimeKind::idle;
  if (state == TaskState::stopped || passes_through(stack, FunctionRole::freezer)) return TimeKind::stopped;
  // A softirq that the task has raised itself, as by sending to the loopback device, is its own work.
  if (state == TaskState::running && is_in_softirq(stack))
    return has_function(stack, {"*local_bh_enable*", "run_ksoftirqd"}) ? TimeKind::on_cpu
                                                                       : TimeKind::interrupt;
  if (const auto kind = find_mark(own_marks(), state, stack)) return *kind;
  if (state == TaskState::running) return TimeKind::on_cpu;
  return passes_through(stack, FunctionRole::waits_by_design) ? TimeKind::idle : TimeKind::unknown;
}

std::optional<TimeKind> kind_by_waker(TaskState state, const CallStack& waker_stack) {
  // If an interrupt did the waking, ignore the frames of the code that it interrupted.
  const auto entry = std::ranges::find_if(waker_stack, [](const NamedFrame& frame) {
    return has_role(frame, FunctionRole::runs_interrupts) || has_role(frame, FunctionRole::runs_softirqs);
  });
  return find_mark(waker_marks(), state, CallStack(waker_stack.begin(), entry));
}

}  // namespace kreel::analyzer
