#include "analyzer/models/heap/verdicts.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <queue>
#include <span>

#include "analyzer/models/heap/freed_later.h"

namespace kreel::analyzer {
namespace {

// A gap makes all older objects of a group uncertain, unless there are this many for each free it may hide.
constexpr uint64_t kObjectsPerLostFree = 4;
// Leaks that grow steadily are listed first: their size counts this many times in the ranking.
constexpr double kSteadyFactor = 1000;

struct Survivor {
  LiveObject object;
  uint32_t group = 0;
  uint32_t count = 1;  // above 1 for an UnfreedAtExit
  Doubt doubt = Doubt::none;
  bool is_final = false;  // its process ended without freeing it, so waiting would change nothing
  const Enlargement* enlargement = nullptr;
  std::optional<TimeRange> burst;  // in which it was followed
};

std::vector<Survivor> list_survivors(const HeapEvidence& evidence, const Replay& replay) {
  const Heap& heap = evidence.heap;
  std::vector<Survivor> survivors;
  const auto add = [&](const LiveObjects& objects, Doubt doubt, bool is_final,
                       const ProcessHeap* process = nullptr) {
    for (const auto& [address, object] : objects) {
      if (object.owner == OwnerId::unselected) continue;
      survivors.push_back({object, evidence.groups.group_of(object.site), 1, doubt, is_final});
      if (process == nullptr) continue;
      const auto found = process->enlargements.find(address);
      if (found != process->enlargements.end() && found->second.birth == object.birth)
        survivors.back().enlargement = &found->second;
    }
  };
  survivors.reserve(heap.kernel.size() + heap.pages.size());
  add(heap.sampled, Doubt::none, false);
  for (Survivor& one : survivors) {
    if (heap.burst_begin) one.burst = {*heap.burst_begin, replay.observed_end()};
  }
  for (const auto& [object, burst] : heap.unfollowed) {
    if (object.owner != OwnerId::unselected)
      survivors.push_back({.object = object, .group = evidence.groups.group_of(object.site), .burst = burst});
  }
  add(heap.kernel, Doubt::none, false);
  add(heap.pages, Doubt::none, false);
  for (const auto& [pid, process] : heap.processes) {
    // For a recorded target, or a process that the user selects, what is unfreed at its exit is a leak.
    const bool is_asked_about =
        replay.selection().restricts_tasks() || std::ranges::count(replay.info().scope.pids, pid) > 0;
    const bool is_released = process.has_exited && !is_asked_about;
    add(process.objects, is_released ? Doubt::process_ended : Doubt::none, process.has_exited, &process);
  }
  for (const auto& [site, unfreed] : heap.unfreed_at_exit) {
    const auto count = static_cast<uint32_t>(std::min<uint64_t>(unfreed.objects, UINT32_MAX));
    survivors.push_back({unfreed.total, evidence.groups.group_of(site), count, Doubt::process_ended, true});
  }
  std::ranges::sort(survivors, {}, [](const Survivor& one) {
    return std::tuple(one.group, one.object.birth, one.object.site, one.object.size);
  });
  return survivors;
}

// The longest lifetime, capped at 10 times the mean so that one outlier does not decide it.
Duration usual_life(const FreeStats& free_stats) {
  constexpr double kTimesTheMean = 10;
  if (free_stats.freed == 0) return {};
  const double bound = kTimesTheMean * free_stats.total_life_ns / static_cast<double>(free_stats.freed);
  return bound < static_cast<double>(free_stats.longest_life.count()) ? Duration{static_cast<int64_t>(bound)}
                                                                      : free_stats.longest_life;
}

// Marks as uncertain the largest objects that the lost frees could belong to. Both lists are in time order.
void doubt_across_losses(std::span<Survivor> group, std::span<const Loss> losses) {
  const auto is_smaller = [](const Survivor* a, const Survivor* b) {
    return std::pair(a->object.size, b) < std::pair(b->object.size, a);
  };
  std::priority_queue<Survivor*, std::vector<Survivor*>, decltype(is_smaller)> exposed;
  auto next = group.begin();
  for (auto loss = losses.begin(); loss != losses.end(); ++loss) {
    if (exposed.empty()) {
      if (next == group.end()) return;
      loss = std::ranges::lower_bound(loss, losses.end(), next->object.birth, {}, &Loss::end);
      if (loss == losses.end()) return;
    }
    for (; next != group.end() && next->object.birth <= loss->end; ++next) {
      if (next->doubt == Doubt::none) exposed.push(&*next);
    }
    const uint64_t doubted =
        exposed.size() >= kObjectsPerLostFree * loss->frees ? loss->frees : exposed.size();
    for (uint64_t i = 0; i < doubted; ++i, exposed.pop()) exposed.top()->doubt = Doubt::loss;
  }
}

// Address bits that alignment makes zero filter nothing out.
uint64_t multiplier(const AllocEvent& alloc, uint64_t sampled_bits, uint64_t size) {
  const uint64_t span = alloc.size_is_order ? size / std::max<uint64_t>(alloc.size_unit, 1) : size;
  const bool is_aligned =
      (alloc.size_is_order || alloc.type->name.starts_with("kmem:kmalloc")) && std::has_single_bit(span);
  return uint64_t{1} << std::popcount(is_aligned ? sampled_bits & ~(span - 1) : sampled_bits);
}

size_t part_of(Time time, Time begin, Time end, size_t parts) {
  const double share = static_cast<double>(elapsed(begin, time).count()) /
                       (static_cast<double>(elapsed(begin, end).count()) + 1);
  return std::min(parts - 1, static_cast<size_t>(std::min(share, 1.0) * static_cast<double>(parts)));
}

bool is_steady(std::span<const Survivor> row, const TimeRange& window) {
  constexpr size_t kFewestObjects = 16, kParts = 8, kFewestParts = 6;
  const Time first = row.front().object.birth, last = row.back().object.birth;
  if (row.size() < kFewestObjects || last - first < elapsed(window.begin, window.end) / 4) return false;
  std::array<size_t, kParts> born{};
  for (const Survivor& one : row) ++born[part_of(one.object.birth, first, last, kParts)];
  const auto used = static_cast<size_t>(std::ranges::count_if(born, [](size_t count) { return count > 0; }));
  return used >= kFewestParts && std::ranges::max(born) <= row.size() / 2;
}

// The row is in time order.
Duration time_followed(std::span<const Survivor> row, Duration min_age) {
  Duration sum{};
  for (std::optional<TimeRange> last; const Survivor& one : row) {
    if (one.burst && std::exchange(last, one.burst) != one.burst)
      sum += elapsed(one.burst->begin + min_age, one.burst->end);
  }
  return sum;
}

void note_enlargement(std::span<const Survivor> row, const TimeRange& window, Leak& leak) {
  constexpr uint32_t kFewestSteps = 4;
  uint64_t enlarged_bytes = 0;
  const Survivor* largest = nullptr;
  for (const Survivor& one : row) {
    if (one.enlargement == nullptr || one.enlargement->steps < kFewestSteps) continue;
    enlarged_bytes += one.object.size;
    if (largest == nullptr || one.object.size > largest->object.size) largest = &one;
  }
  if (largest == nullptr || enlarged_bytes < leak.bytes / 2) return;
  const Enlargement& how = *largest->enlargement;
  if (elapsed(how.birth, how.last) < elapsed(window.begin, window.end) / 4) return;
  leak.is_steady = true;
  leak.last = std::max(leak.last, how.last);
  leak.enlargements = how.steps;
  leak.first_size = how.first_size;
}

template <typename Id>
Id commonest(const absl::flat_hash_map<Id, uint64_t>& counts) {
  const auto order = [](auto& entry) { return std::pair(~entry.second, entry.first); };
  return std::ranges::min_element(counts, {}, order)->first;
}

class Judge {
 public:
  Judge(Replay& replay, const HeapEvidence& evidence, LeakSummary& summary)
      : replay_(replay), evidence_(evidence), heap_(evidence.heap), summary_(summary) {
    for (size_t kind = 0; kind < kMemoryKinds; ++kind) {
      losses_[kind] = heap_.losses[kind].of_frees;
      std::ranges::sort(losses_[kind], {}, &Loss::end);
    }
  }

  void judge_group(std::span<Survivor> group) {
    const FreeStats& free_stats = evidence_.groups.free_stats(group.front().group);
    const MemoryKind kind = evidence_.events.allocs[heap_.site(group.front().object.site).alloc].kind;
    const Duration min_age =
        std::max(summary_.min_age, evidence_.learns_ages ? usual_life(free_stats) : Duration{});
    // The kernel skips a BPF program in an interrupt that comes while it runs, so a sample misses a free now
    // and then.
    const bool hides_frees = free_stats.hidden > (kind == MemoryKind::sampled ? group.size() / 4 : 0);
    for (Survivor& one : group) {
      if (evidence_.coverage[heap_.site(one.object.site).alloc].lacks_frees) {
        one.doubt = Doubt::frees_not_recorded;
      } else if (hides_frees) {
        one.doubt = Doubt::hidden_free;
      } else if (!one.is_final &&
                 elapsed(one.object.birth, one.burst ? one.burst->end : summary_.as_of) < min_age) {
        one.doubt = Doubt::young;
      }
    }
    doubt_across_losses(group, losses_[raw(kind)]);
    const bool is_partial = heap_.losses[raw(kind)].of_allocations ||
                            std::ranges::count(group, Doubt::loss, &Survivor::doubt) > 0;
    std::ranges::stable_sort(group, {}, &Survivor::doubt);
    for (auto begin = group.begin(); begin != group.end();) {
      const auto end = std::ranges::upper_bound(group, begin->doubt, {}, &Survivor::doubt);
      Leak leak = sum_up({begin, end});
      leak.freed = free_stats.freed;
      leak.followed = time_followed({begin, end}, min_age);
      leak.is_lower_bound = is_partial && leak.doubt == Doubt::none;
      (leak.doubt == Doubt::none ? summary_.leaks : summary_.uncertain).push_back(std::move(leak));
      begin = end;
    }
  }

 private:
  Leak sum_up(std::span<const Survivor> row) {
    Leak leak{.doubt = row.front().doubt,
              .first = row.front().object.birth,
              .last = row.back().object.birth,
              .is_steady = is_steady(row, summary_.window)};
    absl::flat_hash_map<SiteId, uint64_t> sites;
    absl::flat_hash_map<OwnerId, uint64_t> owners;
    for (const Survivor& one : row) {
      const uint32_t index = heap_.site(one.object.site).alloc;
      const AllocEvent& alloc = evidence_.events.allocs[index];
      const uint64_t times = evidence_.stands_for(one.object);
      leak.is_estimate |=
          evidence_.coverage[index].sampled_bits != 0 || heap_.site(one.object.site).weight > 0;
      leak.seen_objects += one.count;
      leak.objects += times * one.count;
      leak.bytes += times * one.object.size;
      add_to_curve(one, times * (alloc.has_size() ? one.object.size : one.count), leak);
      leak.orphans += is_orphan(one.object);
      sites[one.object.site] += one.count;
      owners[one.object.owner] += one.count;
    }
    std::partial_sum(leak.curve.begin(), leak.curve.end(), leak.curve.begin());
    note_enlargement(row, summary_.window, leak);

    const Site& site = heap_.site(commonest(sites));
    const AllocEvent& alloc = evidence_.events.allocs[site.alloc];
    leak.kind = alloc.kind;
    leak.event = alloc.type->name;
    leak.stack = name_site(replay_, site);
    const bool has_one_cache = std::ranges::all_of(sites, [&](const auto& entry) {
      return !heap_.site(entry.first).has_several_caches && heap_.site(entry.first).cache == site.cache;
    });
    if (has_one_cache) leak.cache = site.cache;
    leak.owner = heap_.owners[raw(commonest(owners))];
    leak.owners = owners.size();
    leak.is_of_start_up = is_of_start_up(leak, row.back().is_final);
    return leak;
  }

  // A start-up can take many seconds while each call is probed. A leak in a program that young goes on for
  // most of its life.
  bool is_of_start_up(const Leak& leak, bool has_exited) const {
    using namespace std::chrono_literals;
    const auto start = heap_.starts.find(leak.owner.pid);
    if (leak.kind != MemoryKind::process || start == heap_.starts.end()) return false;
    const auto exit = heap_.exits.find(leak.owner.pid);
    const Time end =
        std::min(summary_.window.end, has_exited && exit != heap_.exits.end() ? exit->second : kEndOfTime);
    const Duration life = elapsed(start->second, end);
    if (life >= 1min) return false;
    const bool is_cut_short = summary_.window.end < summary_.as_of ||
                              !replay_.info().types_named(make_freed_later_type().name).empty();
    if (is_cut_short || (!has_exited && life < 2s)) return true;
    return elapsed(leak.first, leak.last) < life / 2 ||
           (leak.enlargements == 0 && elapsed(leak.last, end) > summary_.min_age + life / 8);
  }

  // An object that got larger is taken to have done so evenly.
  void add_to_curve(const Survivor& one, uint64_t amount, Leak& leak) const {
    const auto part = [&](Time time) {
      return part_of(time, summary_.window.begin, summary_.window.end, Leak::kCurvePoints);
    };
    const size_t first = part(one.object.birth),
                 last = one.enlargement != nullptr ? std::max(first, part(one.enlargement->last)) : first;
    for (size_t i = first; i <= last; ++i) leak.curve[i] += amount / (last - first + 1);
    leak.curve[last] += amount % (last - first + 1);
  }

  // Whether the object outlived its process. RCU and workers free memory for some time after an exit.
  bool is_orphan(const LiveObject& object) const {
    const auto exit = heap_.exits.find(heap_.owners[raw(object.owner)].pid);
    return exit != heap_.exits.end() && exit->second >= object.birth &&
           elapsed(exit->second, summary_.as_of) >= summary_.min_age;
  }

  Replay& replay_;
  const HeapEvidence& evidence_;
  const Heap& heap_;
  LeakSummary& summary_;
  std::array<std::vector<Loss>, kMemoryKinds> losses_;
};

void rank(std::vector<Leak>& leaks) {
  std::ranges::stable_sort(leaks, std::greater{}, [](const Leak& leak) {
    return static_cast<double>(leak.weight()) * (leak.is_steady ? kSteadyFactor : 1);
  });
}

}  // namespace

uint64_t HeapEvidence::stands_for(const LiveObject& object) const {
  const Site& site = heap.site(object.site);
  const uint64_t bits = coverage[site.alloc].sampled_bits;
  return bits != 0 ? multiplier(events.allocs[site.alloc], bits, object.size) : std::max(site.weight, 1U);
}

void judge(Replay& replay, const HeapEvidence& evidence, LeakSummary& summary) {
  std::vector<Survivor> survivors = list_survivors(evidence, replay);
  Judge judge(replay, evidence, summary);
  for (auto begin = survivors.begin(); begin != survivors.end();) {
    const auto end = std::ranges::upper_bound(begin, survivors.end(), begin->group, {}, &Survivor::group);
    judge.judge_group({begin, end});
    begin = end;
  }
  rank(summary.leaks);
  rank(summary.uncertain);
}

}  // namespace kreel::analyzer
