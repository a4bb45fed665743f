#include "analyzer/analyses/leaks/leak_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/models/kernel/function_roles.h"
#include "format/base/contains.h"
#include "format/base/units.h"
#include "format/model/allocation_events.h"
#include "format/recording/presets/allocator_functions.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kFewestObjects = 100, kFewestBytes = 1 << 20;
constexpr size_t kMostFindings = 5;

bool keeps_growing(const Leak& leak, const LeakSummary& summary) {
  // Growth that stopped long before the end is more likely a cache that has filled up.
  // An object that doubles its size waits as long for its next step as for all the steps before.
  const Duration patience = (leak.last - leak.first) / (leak.enlargements > 0 ? 1 : 2);
  return leak.is_steady && leak.last - leak.first >= 1s &&
         elapsed(leak.last, summary.window.end) <= summary.min_age + patience;
}

// Whether 90% of the objects outlived their process. Dedicated caches and programs' heaps are exempt.
bool was_abandoned(const Leak& leak) {
  const bool is_cache =
      leak.event.starts_with("kmem:kmem_cache_alloc") ||
      (leak.kind == MemoryKind::sampled &&
       !is_one_of<std::string_view>(leak.cache, {allocation_events::kKmalloc, allocation_events::kPages,
                                                 allocation_events::kPerCpu, kVmalloc}));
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
      .kind = FindingKind::leak,
      // 1 MiB weighs as much as 1 s of delay, and steady growth is projected for another hour.
      .weight = static_cast<double>(leak.weight() + 3600 * (grows ? leak.growth() : 0)) / (1 << 20),
      .summary =
          leak.enlargements > 0
              ? fmt::format("{} kept enlarging {}, and never freed that memory", leak_site(leak), amount)
              : fmt::format("{} allocated {} that were never freed{}", leak_site(leak), amount,
                            grows ? ", at a steady rate" : ""),
      .start = leak.first,
      .end = leak.last,
      .stack = leak.stack,
      .command = {"kmemleak"},
      .origin = leak_site(leak)};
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
  if (stops_short(leak)) finding.evidence.emplace_back(kShortStacks);
  return finding;
}

// The allocators' entry points, and the containers of C++ and Rust, which allocate on behalf of their
// callers.
bool allocates_for_its_caller(const NamedFrame& frame) {
  if (frame.in_kernel) return frame.module == "kernel" && has_role(frame, FunctionRole::allocator);
  constexpr auto kGlobs = std::to_array<std::string_view>(
      {"operator new*",  "std::*",        "__gnu_cxx::*",     "alloc::*",       "<alloc::*",
       "<std::*",        "core::*",       "<core::*",         "<* as alloc::*", "<* as core::*",
       "<str>::*",       "<[[]*",         "hashbrown::*",     "<hashbrown::*",  "*__rust_*alloc*",
       "*__rdl_*alloc*", "__libc_*alloc", "__GI_*",           "__strdup",       "__strndup",
       "__sbrk",         "__brk",         "__posix_memalign", "tc_new*",        "mi_new*"});
  // A template function's name begins with the type that it returns.
  const std::string_view head = std::string_view(frame.name).substr(0, frame.name.find_first_of("<("));
  return find_allocator_function(frame.name) != nullptr ||
         (is_allocator_library(frame.module) && !frame.has_symbol) || frame.module.starts_with("libstdc++") ||
         contains(head, " std::") ||
         std::ranges::any_of(kGlobs, [&](std::string_view glob) { return glob_matches(glob, frame.name); });
}

// The small objects that describe a vmalloc area. Its list of pages is reported, with the area's size.
bool describes_vmalloc_area(const Leak& leak) {
  return leak.cache != kVmalloc && std::ranges::any_of(leak.stack, [](const NamedFrame& frame) {
           return frame.in_kernel && frame.name.starts_with("__vmalloc_node_range");
         });
}

}  // namespace

bool is_suspect(const Leak& leak, const LeakSummary& summary) {
  const bool is_much =
      leak.seen_objects >= kFewestObjects ||
      ((leak.enlargements > 0 || leak.kind == MemoryKind::process || leak.cache == kVmalloc) &&
       leak.bytes >= kFewestBytes);
  if (leak.doubt != Doubt::none || !is_much || leak.is_of_start_up ||
      passes_through(leak.stack, FunctionRole::keeps_memory) || describes_vmalloc_area(leak))
    return false;
  // kfree_rcu delays a free by up to 5 s. Only after that can a reused address reveal the unrecorded free.
  if (is_one_of(leak.kind, {MemoryKind::slab, MemoryKind::sampled}) && summary.lacks_hidden_free_probes) {
    return keeps_growing(leak, summary) && leak.last - leak.first >= 10s;
  }
  return keeps_growing(leak, summary) || was_abandoned(leak);
}

std::string leak_site(const Leak& leak) {
  const auto own = std::ranges::find_if_not(leak.stack, allocates_for_its_caller);
  if (own != leak.stack.end() && own->name != kTruncated) return own->name;
  // Without frame pointers, the stack may end in a container.
  return own != leak.stack.begin() && leak.kind == MemoryKind::process ? own[-1].name : leak.event;
}

// A whole stack ends in the C library, which calls `main` and starts threads.
bool stops_short(const Leak& leak) {
  if (leak.kind != MemoryKind::process || leak.stack.empty()) return false;
  const bool has_left_libc = std::ranges::any_of(
      leak.stack, [](const NamedFrame& frame) { return !is_allocator_library(frame.module); });
  const auto is_start = [](const NamedFrame& frame) {
    return is_one_of(frame.name, {"main", "_start", "start_thread", "_dl_start_user"});
  };
  return !(has_left_libc && is_allocator_library(leak.stack.back().module)) &&
         std::ranges::none_of(leak.stack, is_start);
}

std::vector<Finding> leak_findings(const LeakSummary& summary) {
  std::vector<Finding> findings;
  for (const Leak& leak : summary.leaks) {
    if (findings.size() < kMostFindings && is_suspect(leak, summary))
      findings.push_back(describe(leak, summary));
  }
  return findings;
}

}  // namespace kreel::analyzer
