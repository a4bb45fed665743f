#include "analyzer/models/kernel/function_roles.h"

#include <algorithm>
#include <map>

#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

// A pattern is a glob, or "~PART", which matches PART at the start of a name or after an underscore.
using RoleTable = std::map<FunctionRole, std::vector<std::string_view>>;

const RoleTable& memory_roles() {
  using enum FunctionRole;
  // clang-format off
  static const RoleTable table{
      {allocator,
       {"~kmalloc", "~kzalloc", "~kvmalloc", "~krealloc", "~kmemdup", "~kstrdup", "~kmem_cache_alloc",
        "~pcpu_alloc", "~alloc_percpu", "~alloc_pages", "~alloc_frozen_pages", "~get_free_pages",
        "~perf_trace", "~traceiter", "~kretprobe", "~rethook", "~vmalloc", "~vzalloc", "~get_vm_area", "~alloc_vmap_area",
        "~folio_alloc", "~get_zeroed_page"}},
      {opens_file,
       {"~alloc_file", "~alloc_empty_file", "path_openat", "do_filp_open", "do_file_open*", "file_open_*", "filp_open",
        "dentry_open", "~anon_inode_get", "~shmem_file_setup", "sk_prot_alloc", "sk_alloc", "sock_alloc",
        "sock_alloc_inode", "inet*_create", "~sock_create"}},
      {makes_dentry,
       {"~d_alloc"}},
      {keeps_memory,
       {// Caches that the kernel shrinks when memory is short.
        "~d_alloc", "~alloc_inode", "~new_inode", "~iget_locked", "~iget5_locked", "~lookup_slow",
        "~alloc_buffer_head", "~xas_alloc", "~xas_nomem", "~radix_tree_", "~filemap_", "~page_cache_",
        "~_es_insert_extent", "~_es_cache_extent", "~mb_cache_entry_create", "~jbd2_", "~alloc_extent_",
        "~xfs_buf_", "~list_lru", "~shmem_", "~fscache_",
        // The allocators' own needs.
        "~allocate_slab", "~new_slab", "~alloc_slab_obj_exts", "~memcg_alloc_slab_cgroups",
        "~pcpu_create_chunk", "~pcpu_populate_chunk", "~mempool_",
        // What a process owns, and hands on to its children.
        "~copy_process", "~execve", "~handle_mm_fault", "~mmap_region", "~vm_area_", "~anon_vma_",
        "~mas_alloc_nodes", "~alloc_empty_file", "~alloc_pipe_info", "~pipe_write", "~sk_alloc",
        "~sk_clone", "~sock_alloc", "~ep_insert", "~epoll_ctl", "~do_eventfd", "~timerfd_create",
        "~inotify_", "~perf_event_",
        // Connections and tables that expire.
        "~inet_twsk_alloc", "~inet_bind_bucket", "~inet_bind2_bucket", "~nf_conntrack_alloc",
        "~neigh_alloc", "~dst_alloc",
        // What lasts until somebody removes it.
        "~kernfs_", "~load_module", "~do_init_module", "~path_mount", "~copy_namespaces", "~cgroup_mkdir",
        "~register_netdev", "~register_sysctl", "~proc_create", "~device_add", "~bpf_prog_load",
        "~map_create", "~map_update_elem"}},
  };
  // clang-format on
  return table;
}

const std::vector<std::string_view>& patterns_of(FunctionRole role) {
  using enum FunctionRole;
  // clang-format off
  static const RoleTable table{
      {tracing,
       {"perf_trace_*", "__traceiter_*", "bpf_prog_*_kreel_*", "bpf_trace_run?", "__bpf_trace_*"}},
      {waiting_machinery,
       {"__switch_to*", "__schedule", "schedule", "schedule_*", "io_schedule*", "preempt_schedule*",
        "*wait_for_co*", "*mutex_lock*", "rwsem_down_*", "down_read*", "down_write*", "__down*", "down",
        "msleep*", "usleep_range*", "bit_wait*", "*wait_on_bit*", "_raw_*lock*", "*queued_*_slowpath",
        "delay_*", "__*delay", "__const_udelay", "ktime_get*", "read_tsc", "read_hpet", "*clock_read*",
        "kvm_clock_get_cycles", "try_to_wake_up", "ttwu_*", "wake_up_*", "__wake_up*", "*_wake_function",
        "swake_up*", "complete", "complete_all", "*mutex_unlock*", "rwsem_wake*", "up_read", "up_write"}},
      {waits_for_disk,
       {"io_schedule*", "submit_bio_wait", "blk_*"}},
      {waits_for_file_system,
       {"jbd2_*", "wait_transaction_locked", "xlog_*", "wb_wait_for_completion"}},
      {waits_for_other_cpu,
       {"smp_call_function*", "*queued_*_slowpath", "multi_cpu_stop"}},
      {waits_by_design,
       {// A kernel thread that polls its device, and a parent that lends its memory to a child.
        "kthread*", "wait_for_vfork_done*", "kernel_clone*", "_do_fork*", "do_fork*",
        // An RCU grace period, the freezer, and writing back all that a program has asked for.
        "synchronize_rcu*", "synchronize_srcu*", "__synchronize_srcu*", "__wait_rcu_gp*", "rcu_barrier*",
        "__refrigerator*", "ksys_sync*", "*sys_sync", "sync_filesystem*"}},
      {writes_files,
       {"*sys_fsync", "*sys_fdatasync", "vfs_fsync*", "vfs_write*", "do_iter_write", "blkdev_issue_*", "*_write_and_wait*"}},
      {freezer,
       {"__refrigerator*", "do_freezer_trap*"}},
      {wakes_task,
       {"try_to_wake_up*"}},
      {runs_interrupts,
       {"asm_sysvec_*", "asm_common_interrupt", "sysvec_*", "__sysvec_*", "*common_interrupt", "hrtimer_interrupt",
        "__handle_irq_event_percpu", "handle_irq_event", "el?_interrupt", "el1_irq", "gic_handle_irq"}},
      {runs_softirqs,
       {"__do_softirq", "handle_softirqs*", "__softirqentry*"}},
      {starts_interrupt,
       {"*__do_softirq", "handle_softirqs", "__softirqentry_text_start", "__handle_irq_event_percpu",
        "asm_sysvec_*", "el?_interrupt"}},
      {enables_interrupts,
       {"*irqrestore*", "*unlock_irq*", "*irq_enable*", "*irq_restore*", "finish_task_switch*",
        "console_*"}},
      {timer_entry,
       {"asm_sysvec_apic_timer_interrupt", "apic_timer_interrupt", "el1h_64_irq"}},
      {timer_handler,
       {"watchdog_timer_fn", "hrtimer_interrupt"}},
      {returns_to_user,
       {"*exit_to_user_mode*"}},
  };
  // clang-format on
  return (table.contains(role) ? table : memory_roles()).at(role);
}

// "d_alloc" is in "__d_alloc", and not in "thread_alloc".
bool has_word(std::string_view name, std::string_view part) {
  for (size_t at = name.find(part); at != std::string_view::npos; at = name.find(part, at + 1)) {
    if (at == 0 || name[at - 1] == '_' || part.starts_with('_')) return true;
  }
  return false;
}

}  // namespace

bool has_role(const NamedFrame& frame, FunctionRole role) {
  return frame.in_kernel && std::ranges::any_of(patterns_of(role), [&](std::string_view pattern) {
           return pattern.starts_with('~') ? has_word(frame.name, pattern.substr(1))
                                           : glob_matches(pattern, frame.name);
         });
}

bool passes_through(const CallStack& stack, FunctionRole role) {
  return std::ranges::any_of(stack, [&](const NamedFrame& frame) { return has_role(frame, role); });
}

}  // namespace kreel::analyzer
