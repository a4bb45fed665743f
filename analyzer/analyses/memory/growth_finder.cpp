#include "analyzer/analyses/memory/growth_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analyzer/models/system_counters/counter_history.h"
#include "analyzer/results/time_ranges.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kPointsOfSeries = 1024;
constexpr int64_t kMebibyte = 1 << 20;

struct Watched {
  std::string_view counter;  // a glob
  Holder holder;
  int64_t least;  // the growth that is worth a notice
};

constexpr auto kWatched =
    std::to_array<Watched>({{"slab.*.bytes", Holder::slab_cache, kMebibyte / 4},
                            {"memory.slab_unreclaimable_bytes", Holder::slab, 4 * kMebibyte},
                            {"kernel.unexplained_bytes", Holder::pages, 4 * kMebibyte},
                            {"memory.vmalloc_bytes", Holder::vmalloc, 4 * kMebibyte},
                            {"memory.percpu_bytes", Holder::percpu, 4 * kMebibyte},
                            {"memory.kernel_stack_bytes", Holder::kernel_stacks, 64 * kMebibyte},
                            {"memory.page_table_bytes", Holder::page_tables, 256 * kMebibyte},
                            {"kernel.socket_bytes", Holder::sockets, 256 * kMebibyte},
                            {"memory.shared_bytes", Holder::tmpfs, 256 * kMebibyte},
                            {"kernel.dying_cgroups", Holder::dying_cgroups, 500},
                            {"processes.*.anon_bytes", Holder::heap, 16 * kMebibyte},
                            {"descriptors.*.open", Holder::descriptors, 500},
                            {"processes.*.threads", Holder::threads, 200}});

// Caches that grow on a healthy machine: the kernel shrinks them when memory is short, or they follow the
// number of processes, files and connections.
bool grows_with_use(std::string_view cache) {
  static constexpr auto kCaches = std::to_array<std::string_view>(
      {"dentry",        "*inode*",   "buffer_head",    "radix_tree_node", "kmalloc-rcl-*", "ext4_*",
       "extent_status", "jbd2_*",    "xfs_*",          "btrfs_*",         "dquot",         "mbcache",
       "kernfs_*",      "lsm_*",     "task_struct",    "task_delay_info", "signal_cache",  "sighand_cache",
       "files_cache",   "mm_struct", "vm_area_struct", "vma_lock",        "anon_vma*",     "maple_node",
       "pid*",          "cred*",     "filp",           "perf_event",      "kmalloc-cg-*",  "*TCP*",
       "UDP*",          "UNIX*",     "nf_conntrack*",  "names_cache"});
  return std::ranges::any_of(kCaches, [&](std::string_view pattern) { return glob_matches(pattern, cache); });
}

bool is_much(const Growth& growth) {
  const int64_t amount = growth.rise.amount(), before = growth.rise.from;
  if (growth.holder == Holder::heap) return amount >= std::min(before / 10, 256 * kMebibyte);
  if (growth.holder > Holder::percpu) return true;
  if (growth.is_usual) return amount >= 256 * kMebibyte && amount >= before / 10;
  if (growth.holder != Holder::slab_cache) return !growth.function.empty() || amount >= 16 * kMebibyte;
  return amount >= 64 * kMebibyte ||
         (amount >= kMebibyte && (amount >= before / 10 || !growth.function.empty())) || amount >= before;
}

// More threads and more descriptors need more of the kernel's memory, and a total grows with its parts.
void leave_out_effects(std::vector<Growth>& all) {
  const bool has_more_handles =
      std::ranges::any_of(all, [](const Growth& one) { return one.holder > Holder::heap; });
  int64_t of_caches = 0;
  for (const Growth& one : all) of_caches += one.holder == Holder::slab_cache ? one.rise.amount() : 0;
  const auto is_named_elsewhere = [&](const Growth& total) {
    return std::ranges::any_of(all, [&](const Growth& one) {
      return one.holder == Holder::slab_cache && one.function == total.function;
    });
  };
  for (Growth& one : all) {
    one.is_usual |= has_more_handles && one.holder <= Holder::percpu && one.function.empty();
    if (one.holder == Holder::slab &&
        (one.function.empty() ? of_caches >= one.rise.amount() / 2 : is_named_elsewhere(one)))
      one.counter.clear();
  }
  std::erase_if(all, [](const Growth& one) { return one.counter.empty() || !is_much(one); });
}

}  // namespace

GrowthFinder::GrowthFinder(Replay& replay)
    : replay_(replay),
      counters_(replay, kPointsOfSeries,
                [](const CounterInfo& counter) {
                  return is_one_of(counter.group, {"slab", "memory", "kernel", "processes", "descriptors",
                                                   "vmalloc", "allocinfo"});
                }),
      rivals_(replay.model<Rivals>()),
      model_(replay.model<TimeModel>()),
      faults_(replay) {
  const bool has_all = !find_memory_events(replay.info(), {}, {}).allocs.empty();
  if (has_all || !find_memory_events(replay.info(), {}, {}, true).allocs.empty())
    tracker_ = &replay.model<LeakTracker>(LeakOptions{.with_bursts = !has_all});
}

std::optional<Growth> GrowthFinder::growth_of(const CounterSeries& series, const AllSeries& all) const {
  const std::string& counter = series.counter.name;
  const auto* watched =
      std::ranges::find_if(kWatched, [&](const Watched& one) { return glob_matches(one.counter, counter); });
  const auto rise = watched != kWatched.end() ? find_steady_rise(series) : std::nullopt;
  if (!rise || rise->amount() < watched->least) return std::nullopt;
  Growth growth{watched->holder, counter, *rise};
  const std::string_view own_name = series.counter.own_name(),
                         thing = own_name.substr(0, own_name.rfind('.'));
  const CounterSeries* available = find_series(all, "memory.available_bytes");
  const auto set_room = [&](int64_t room) {
    growth.time_left = to_duration(1e9 * static_cast<double>(room) / rise->per_second());
  };
  if (available != nullptr && growth.is_in_bytes()) set_room(available->last.value);
  if (growth.holder == Holder::slab_cache) {
    growth.name = thing;
    growth.is_usual = grows_with_use(thing);
  } else if (rise->is_slowing || length_of(rise->time) < 5s) {
    return std::nullopt;
  }
  if (growth.is_of_process()) {
    growth.pid = Pid{to_integer<int32_t>(thing).value_or(-1)};
    growth.name = describe_process(growth.pid);
    const Account* account = model_.ledger().book().find(Tid{raw(growth.pid)});
    const bool is_selected =
        !replay_.selection().restricts_tasks() || (account != nullptr && model_.is_selected(*account));
    // Its counters end when it exits.
    const auto is_later = [&](const CounterSeries* other) {
      return other->counter.group == series.counter.group && other->last.time > series.last.time;
    };
    const bool has_exited =
        (account != nullptr && account->exit <= model_.window().end) || std::ranges::any_of(all, is_later);
    if (growth.pid == replay_.info().recorder_pid || !is_selected || has_exited) return std::nullopt;
    if (const CounterSeries* limit = find_series(all, fmt::format("descriptors.{}.limit", thing));
        limit != nullptr && growth.holder == Holder::descriptors)
      set_room(limit->last.value - rise->to);
  }
  return growth;
}

// A program that has only just started, such as a compiler, grows as it does its work.
bool GrowthFinder::is_lasting(const Growth& growth) const {
  const Account* account = model_.ledger().book().find(Tid{raw(growth.pid)});
  const bool is_new = account != nullptr && account->task.birth > replay_.info().start &&
                      elapsed(account->task.birth, growth.rise.time.end) < 10min;
  return length_of(growth.rise.time) >= 30s && !is_new;
}

// The page cache needs a little of kmalloc's memory for each of its pages.
bool GrowthFinder::follows_page_cache(const Growth& growth, const AllSeries& all) {
  const CounterSeries* series = find_series(all, "memory.cached_bytes");
  const auto cached = [&](Time time) { return series != nullptr ? CounterHistory::level(*series, time) : 0; };
  return growth.counter.starts_with("slab.kmalloc-") && growth.function.empty() &&
         (cached(growth.rise.time.end) - cached(growth.rise.time.begin)) / 100 >= growth.rise.amount();
}

void GrowthFinder::judge(Growth& growth) const {
  const Duration left = growth.time_left.value_or(Duration::max());
  bool is_serious = length_of(growth.rise.time) >= 1min;
  if (growth.is_of_process()) {
    is_serious = is_lasting(growth) &&
                 (growth.holder == Holder::threads ? growth.rise.amount() >= 1000 : left < 7 * 24h);
  } else if (growth.holder == Holder::dying_cgroups) {
    is_serious &= growth.rise.amount() >= 5000;
  } else if (growth.holder > Holder::percpu) {
    is_serious &= left < 1h;
  } else {
    is_serious = !growth.is_usual && (growth.holder == Holder::slab_cache || !growth.function.empty() ||
                                      (is_serious && growth.rise.amount() >= 64 * kMebibyte));
  }
  growth.severity = is_serious ? Severity::warning : Severity::notice;
}

std::vector<Growth> GrowthFinder::find() const {
  const AllSeries all = series();
  std::vector<Growth> found;
  std::optional<LeakSummary> allocations;
  for (const CounterSeries* one : all) {
    std::optional<Growth> growth = growth_of(*one, all);
    if (!growth) continue;
    if (growth->holder == Holder::heap) faults_.explain(*growth);
    if (growth->holder <= Holder::percpu) {
      if (tracker_ != nullptr && !allocations) allocations = tracker_->summarize();
      find_kernel_culprit(*growth, allocations ? &*allocations : nullptr, all);
      growth->is_usual |= follows_page_cache(*growth, all);
    }
    found.push_back(std::move(*growth));
  }
  leave_out_effects(found);
  for (Growth& growth : found) judge(growth);
  std::ranges::stable_sort(found, std::greater{},
                           [](const Growth& one) { return std::pair(one.severity, one.rise.per_second()); });
  return found;
}

}  // namespace kreel::analyzer
