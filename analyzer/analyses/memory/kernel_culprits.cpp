#include "analyzer/analyses/memory/kernel_culprits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/analyses/leaks/leak_findings.h"
#include "analyzer/models/kernel/function_roles.h"
#include "analyzer/models/system_counters/counter_history.h"
#include "analyzer/results/time_ranges.h"
#include "format/base/contains.h"
#include "format/base/units.h"
#include "format/model/allocation_events.h"

namespace kreel::analyzer {
namespace {

using namespace allocation_events;

// A sample's rate is rough, and the growth may not have been even.
constexpr double kRateTolerance = 3;

double gain_during(const CounterSeries* series, const Growth& growth) {
  return series != nullptr ? static_cast<double>(CounterHistory::level(*series, growth.rise.time.end) -
                                                 CounterHistory::level(*series, growth.rise.time.begin))
                           : 0;
}

bool could_fill(const Leak& leak, const Growth& growth) {
  const bool is_slab =
      leak.kind == MemoryKind::slab ||
      (leak.kind == MemoryKind::sampled && !is_one_of<std::string_view>(leak.cache, {kPages, kPerCpu}));
  switch (growth.holder) {
    case Holder::pages:
      return leak.cache == kPages;
    case Holder::percpu:
      return leak.cache == kPerCpu;
    case Holder::vmalloc:
      return leak.cache == kVmalloc;
    case Holder::slab:
      return is_slab && leak.cache != kVmalloc;
    case Holder::slab_cache:
      if (const auto size = kmalloc_size_of(growth.name))
        return leak.cache == kKmalloc && leak.bytes / std::max<uint64_t>(leak.objects, 1) == *size;
      // An event has only the start of a long name, and most kernels' tracepoints have none.
      return is_slab &&
             (leak.cache.empty() ? leak.kind == MemoryKind::slab
                                 : leak.cache == growth.name ||
                                       (leak.cache.size() > 20 && growth.name.starts_with(leak.cache)));
    default:
      return false;
  }
}

const Leak* closest_in_rate(const Growth& growth, const LeakSummary& allocations) {
  constexpr uint64_t kFewestSeen = 8;
  const Leak* best = nullptr;
  double least_distance = std::log(kRateTolerance);
  for (const Leak& leak : allocations.leaks) {
    if (leak.seen_objects < kFewestSeen || leak.growth() == 0 || !could_fill(leak, growth) ||
        !growth.rise.time.touches(leak.first, leak.last))
      continue;
    const double distance = std::abs(std::log(static_cast<double>(leak.growth()) / growth.rise.per_second()));
    if (distance < std::exchange(least_distance, std::min(least_distance, distance))) best = &leak;
  }
  return best;
}

// For a file, a socket or a dentry: why it cannot be in ordinary use. Empty if it may be.
std::string why_unheld(const Leak& leak, const Growth& growth, const AllSeries& counters) {
  constexpr double kBytesOfMapping = 100, kBytesOfInode = 300;
  const CounterSeries *held = find_series(counters, "descriptors.held"),
                      *files = find_series(counters, "descriptors.files");
  if (held == nullptr || files == nullptr || held->last.time < files->last.time ||
      length_of(growth.rise.time) < std::chrono::seconds(10))
    return "";
  const auto gain = [&](std::string_view name) { return gain_during(find_series(counters, name), growth); };
  const double object_bytes = static_cast<double>(leak.bytes) / static_cast<double>(leak.objects);
  const double objects =
      std::min(static_cast<double>(growth.rise.amount()),
               static_cast<double>(leak.growth()) * nanoseconds_in(growth.rise.time) / 1e9) /
      object_bytes;
  if (gain_during(held, growth) >= objects / 4 ||
      gain("slab.vm_area_struct.bytes") >= objects * kBytesOfMapping)
    return "";
  if (!passes_through(leak.stack, FunctionRole::makes_dentry))
    return "no process's descriptors or mappings grew with them, so a reference to each was probably never "
           "dropped";
  // A file in tmpfs or ramfs keeps its dentry in use.
  if (gain("kernel.dentries_in_use") < 0.9 * objects ||
      gain("slab.shmem_inode_cache.bytes") + gain("slab.inode_cache.bytes") >= objects * kBytesOfInode)
    return "";
  return "they stay in use, so reclaim cannot free them, although no process has them open";
}

void name_by_stack(Growth& growth, Leak leak, const AllSeries& counters) {
  const auto is_holder = [](const NamedFrame& frame) {
    return has_role(frame, FunctionRole::opens_file) || has_role(frame, FunctionRole::makes_dentry);
  };
  growth.stack = leak.stack;
  const auto outermost = std::find_if(leak.stack.rbegin(), leak.stack.rend(), is_holder);
  const std::string proof = outermost != leak.stack.rend() ? why_unheld(leak, growth, counters) : "";
  if (proof.empty() &&
      (outermost != leak.stack.rend() || passes_through(leak.stack, FunctionRole::keeps_memory)))
    growth.is_usual = true;
  // Any code may use kmalloc's caches, but the stack of another usual cache is that cache's own.
  if (proof.empty() && growth.is_usual &&
      (leak.cache != kKmalloc || passes_through(leak.stack, FunctionRole::keeps_memory))) {
    return growth.evidence.push_back(fmt::format("{} allocates it", leak_site(leak)));
  }
  // A complete recording of allocations has its own finding.
  if (proof.empty() && leak.followed == Duration::zero()) return;
  leak.stack.erase(leak.stack.begin(), outermost.base());
  growth.function = leak_site(leak);
  growth.is_usual = false;
  growth.evidence.push_back(
      fmt::format("of a sample of its allocations, {} were not freed, which makes about {} a second; so it "
                  "is inferred to be the cause",
                  format_count(leak.seen_objects), format_size(leak.growth())));
  if (!proof.empty()) growth.evidence.push_back(proof);
  growth.evidence.push_back(
      fmt::format("most were allocated by {} ({})", leak.owner.comm.view(), raw(leak.owner.pid)));
}

void name_by_counter(Growth& growth, const AllSeries& counters) {
  const std::string_view group = growth.holder == Holder::vmalloc ? "vmalloc" : "allocinfo";
  for (const CounterSeries* series : counters) {
    const std::string_view name = series->counter.own_name();
    if (series->counter.group != group || !name.ends_with(".bytes")) continue;
    // A function is listed only once it has much.
    const double gain =
        gain_during(series, growth) +
        (series->first.time > growth.rise.time.begin ? static_cast<double>(series->first.value) : 0);
    const double ratio = gain / static_cast<double>(growth.rise.amount());
    const NamedFrame frame{.name = std::string(name.substr(0, name.rfind('.'))), .in_kernel = true};
    if (ratio < 0.5 || ratio > 2 || has_role(frame, FunctionRole::allocator)) continue;
    growth.is_usual |= has_role(frame, FunctionRole::keeps_memory);
    if (!growth.is_usual) growth.function = frame.name;
    return growth.evidence.push_back(fmt::format("/proc/{} shows that {} took {} more",
                                                 group == "vmalloc" ? "vmallocinfo" : group, frame.name,
                                                 format_amount(growth, gain)));
  }
}

}  // namespace

const CounterSeries* find_series(const AllSeries& counters, std::string_view name) {
  const auto found = std::ranges::lower_bound(
      counters, name, {}, [](const CounterSeries* one) { return std::string_view(one->counter.name); });
  return found != counters.end() && (*found)->counter.name == name ? *found : nullptr;
}

void find_kernel_culprit(Growth& growth, const LeakSummary* allocations, const AllSeries& counters) {
  if (const Leak* leak = allocations != nullptr ? closest_in_rate(growth, *allocations) : nullptr)
    return name_by_stack(growth, *leak, counters);
  if (growth.holder <= Holder::percpu) name_by_counter(growth, counters);
}

}  // namespace kreel::analyzer
