#include "analyzer/analyses/leaks/leak_findings.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/function_roles.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kFewestObjects = 100;
constexpr size_t kMostFindings = 5;

bool keeps_growing(const Leak& leak, const LeakSummary& summary) {
  // Growth that stopped long before the end is more likely a cache that has filled up.
  return leak.is_steady && leak.last - leak.first >= 1s &&
         elapsed(leak.last, summary.window.end) <= summary.min_age + (leak.last - leak.first) / 2;
}

// Whether 90% of the objects outlived their process. Dedicated caches and programs' heaps are exempt.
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
      .kind = FindingKind::leak,
      // 1 MiB weighs as much as 1 s of delay, and steady growth is projected for another hour.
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
  if (leak.doubt != Doubt::none || leak.seen_objects < kFewestObjects ||
      passes_through(leak.stack, FunctionRole::keeps_memory))
    return false;
  // kfree_rcu delays a free by up to 5 s. Only after that can a reused address reveal the unrecorded free.
  if (leak.kind == MemoryKind::slab && summary.lacks_hidden_free_probes) {
    return keeps_growing(leak, summary) && leak.last - leak.first >= 10s;
  }
  return keeps_growing(leak, summary) || was_abandoned(leak);
}

std::string leak_site(const Leak& leak) {
  for (const NamedFrame& frame : leak.stack) {
    if (frame.module != "kernel" || !has_role(frame, FunctionRole::allocator)) return frame.name;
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

}  // namespace kreel::analyzer
