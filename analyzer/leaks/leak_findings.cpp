#include "analyzer/leaks/leak_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kFewestObjects = 100;
constexpr size_t kMostFindings = 5;

// Parts of the names of functions whose memory has a keeper that outlives the call, and often the caller.
constexpr std::string_view kKeepers[] = {
    // Caches that the kernel shrinks when memory is short.
    "d_alloc", "alloc_inode", "new_inode", "iget_locked", "iget5_locked", "lookup_slow", "alloc_buffer_head",
    "xas_alloc", "xas_nomem", "radix_tree_", "filemap_", "page_cache_", "_es_insert_extent",
    "_es_cache_extent", "mb_cache_entry_create", "jbd2_", "alloc_extent_", "xfs_buf_", "list_lru", "shmem_",
    "fscache_",
    // The allocators' own needs.
    "allocate_slab", "new_slab", "alloc_slab_obj_exts", "memcg_alloc_slab_cgroups", "pcpu_create_chunk",
    "pcpu_populate_chunk", "mempool_",
    // What a process owns, and hands on to its children.
    "copy_process", "execve", "handle_mm_fault", "mmap_region", "vm_area_", "anon_vma_", "mas_alloc_nodes",
    "alloc_empty_file", "alloc_pipe_info", "pipe_write", "sk_alloc", "sk_clone", "sock_alloc", "ep_insert",
    "epoll_ctl", "do_eventfd", "timerfd_create", "inotify_", "perf_event_",
    // Connections and tables that expire.
    "inet_twsk_alloc", "inet_bind_bucket", "inet_bind2_bucket", "nf_conntrack_alloc", "neigh_alloc",
    "dst_alloc",
    // What lasts until somebody removes it.
    "kernfs_", "load_module", "do_init_module", "path_mount", "copy_namespaces", "cgroup_mkdir",
    "register_netdev", "register_sysctl", "proc_create", "device_add", "bpf_prog_load", "map_create",
    "map_update_elem"};

// Whether `part` is in `name` at the start of a word: "d_alloc" is not in "thread_alloc".
bool has_word(std::string_view name, std::string_view part) {
  for (size_t at = name.find(part); at != std::string_view::npos; at = name.find(part, at + 1)) {
    if (at == 0 || name[at - 1] == '_' || part.starts_with('_')) return true;
  }
  return false;
}

bool has_keeper(const CallStack& stack) {
  return std::ranges::any_of(stack, [](const NamedFrame& frame) {
    return frame.in_kernel &&
           std::ranges::any_of(kKeepers, [&](auto part) { return has_word(frame.name, part); });
  });
}

bool keeps_growing(const Leak& leak, const LeakSummary& summary) {
  // One that stopped long before the end has filled up.
  return leak.is_steady && leak.last - leak.first >= 1s &&
         elapsed(leak.last, summary.window.end) <= summary.min_age + (leak.last - leak.first) / 2;
}

// A dedicated cache that fills at once is doing its job, and so is a program's heap.
bool was_abandoned(const Leak& leak) {
  const bool is_cache = leak.event.starts_with("kmem:kmem_cache_alloc");
  return !is_cache && leak.kind != MemoryKind::process &&
         leak.orphans >= leak.seen_objects - leak.seen_objects / 10;
}

Finding describe(const Leak& leak, const LeakSummary& summary) {
  const std::string amount = fmt::format("{}{}{}",
                                         leak.is_estimate      ? "about "
                                         : leak.is_lower_bound ? "at least "
                                                               : "",
                                         format_count(leak.objects, "object"),
                                         leak.bytes > 0 ? " (" + format_size(leak.bytes) + ")" : "");
  const bool grows = keeps_growing(leak, summary);
  Finding finding{
      .kind = "leak",
      // A mebibyte counts as a second, and growth goes on after the trace.
      .weight = static_cast<double>(leak.weight() + 3600 * (grows ? leak.growth() : 0)) / (1 << 20),
      .summary = fmt::format("{} allocated {} that were never freed{}", leak_site(leak), amount,
                             grows ? ", at a steady rate" : ""),
      .start = leak.first,
      .end = leak.last,
      .stack = leak.stack,
      .command = {"kmemleak"}};
  if (grows) {
    finding.evidence.push_back(
        fmt::format("it grew by {} a second for {}",
                    leak.bytes > 0 ? format_size(leak.growth()) : format_count(leak.growth(), "object"),
                    format_duration(leak.last - leak.first)));
  }
  if (leak.orphans > 0 && leak.kind != MemoryKind::process) {
    finding.evidence.push_back(format_count(leak.orphans, "recorded object") +
                               " outlived the allocating process");
  }
  finding.evidence.push_back(fmt::format("the oldest is {} old; this stack freed {}",
                                         format_duration(elapsed(leak.first, summary.as_of)),
                                         format_count(leak.freed, "other")));
  finding.evidence.push_back(
      fmt::format("most were allocated by {} ({})", leak.owner.comm.view(), raw(leak.owner.pid)));
  return finding;
}

}  // namespace

bool is_suspect(const Leak& leak, const LeakSummary& summary) {
  if (leak.doubt != Doubt::none || leak.seen_objects < kFewestObjects || has_keeper(leak.stack)) return false;
  // kfree_rcu holds memory back for up to 5 s. Only after that can a reused address give it away.
  if (leak.kind == MemoryKind::slab && summary.lacks_hidden_free_probes) {
    return keeps_growing(leak, summary) && leak.last - leak.first >= 10s;
  }
  return keeps_growing(leak, summary) || was_abandoned(leak);
}

std::string leak_site(const Leak& leak) {
  constexpr std::string_view kAllocators[] = {"kmalloc",
                                              "kzalloc",
                                              "kvmalloc",
                                              "krealloc",
                                              "kmemdup",
                                              "kstrdup",
                                              "kmem_cache_alloc",
                                              "pcpu_alloc",
                                              "alloc_percpu",
                                              "alloc_pages",
                                              "alloc_frozen_pages",
                                              "get_free_pages",
                                              "perf_trace",
                                              "kretprobe",
                                              "rethook"};
  for (const NamedFrame& frame : leak.stack) {
    const auto is_in = [&](std::string_view part) { return has_word(frame.name, part); };
    const bool is_allocator = frame.module == "kernel" && std::ranges::any_of(kAllocators, is_in);
    if (!is_allocator) return frame.name;
  }
  return leak.event;
}

std::vector<Finding> leak_findings(const LeakSummary& summary) {
  std::vector<Finding> findings;
  for (const Leak& leak : summary.leaks) {
    if (findings.size() < kMostFindings && is_suspect(leak, summary))
      findings.push_back(describe(leak, summary));
  }
  return findings;
}

}  // namespace kreel
