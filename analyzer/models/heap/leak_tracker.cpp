#include "analyzer/models/heap/leak_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "analyzer/models/heap/free_coverage.h"
#include "analyzer/models/heap/heap_pairing.h"
#include "analyzer/models/heap/verdicts.h"
#include "analyzer/replay/missing_events.h"
#include "format/base/contains.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// Long enough for the kernel to clean up after a process, which takes an RCU grace period and a work item.
// Short enough for a recording of one second to give an answer.
constexpr Duration kDefaultMinAge = std::chrono::milliseconds(250);

MemoryEvents require_events(const Replay& replay, const LeakOptions& options) {
  MemoryEvents events = find_memory_events(replay.info(), options.allocs, options.frees, options.with_bursts);
  if (std::ranges::none_of(events.allocs, &AllocEvent::is_wanted)) {
    throw MissingEvents(replay, "allocations (--alloc and --free name events of your own)",
                        "--preset kmemleak -a -d 30s");
  }
  return events;
}

}  // namespace

void LeakOptions::declare(Options& options) {
  options.value("--alloc", "SELECTOR", "Report only these allocation events; takes ptr=FIELD and size=FIELD",
                collect(allocs));
  options.value("--free", "SELECTOR", "Also treat these events as frees; takes ptr=FIELD", collect(frees));
  options.value("--min-age", "DURATION", "Objects younger than this are uncertain (default: at least 250ms)",
                store(min_age, parse_duration));
}

struct LeakTracker::State {
  State(Replay& source, const LeakOptions& options)
      : replay(source),
        min_age(options.min_age),
        events(require_events(source, options)),
        pairing(source, events) {}

  Replay& replay;
  std::optional<Duration> min_age;
  MemoryEvents events;
  HeapPairing pairing;
  SiteGroups groups;
  std::vector<AllocCoverage> coverage;
  LeakSummary base_summary;
  uint64_t unseen_allocations = 0;
};

LeakTracker::LeakTracker(Replay& replay, const LeakOptions& options)
    : state_(std::make_unique<State>(replay, options)) {
  LeakSummary& summary = state_->base_summary;
  summary.min_age = options.min_age.value_or(kDefaultMinAge);
  for (const AllocEvent& alloc : state_->events.allocs) {
    const std::string missing = why_frees_are_missing(replay.info(), state_->events, alloc);
    const AllocCoverage coverage{!missing.empty(), sampled_bits(alloc)};
    state_->coverage.push_back(coverage);
    if (!alloc.is_wanted) continue;
    summary.has_sizes |= alloc.has_size();
    summary.follows_programs |= alloc.kind == MemoryKind::process;
    summary.sample_one_in =
        std::max(summary.sample_one_in, uint64_t{1} << std::popcount(coverage.sampled_bits));
    if (coverage.lacks_frees) {
      add_once(
          summary.warnings,
          {WarningCode::missing_events,
           fmt::format(
               "{}, so unfreed objects are not proved to leak; kreel-record --preset {} records every free",
               missing, alloc.kind == MemoryKind::process ? "malloc -p PID" : "kmemleak")});
    }
  }
  if (summary.sample_one_in > 1) {
    summary.warnings.push_back(
        {WarningCode::uncertain, fmt::format("1 in {} addresses was recorded, so totals are estimates; they "
                                             "are reliable for leaks that spread over many pages",
                                             summary.sample_one_in)});
  }
  summary.lacks_hidden_free_probes = lacks_hidden_free_probes(state_->events);
  if (summary.lacks_hidden_free_probes) {
    summary.warnings.push_back(
        {WarningCode::missing_events,
         "kfree_rcu and bulk frees were not recorded (that needs kprobes), so objects freed that way look "
         "leaked until one of their addresses is reused; record for longer, with -a"});
  }
  for (const EventType* type : replay.info().types_named("uprobe:posix_memalign")) {
    if (type->find_field("place") != nullptr) continue;
    replay.on(*type, [state = state_.get()](const Event& event) {
      state->unseen_allocations += state->replay.selection().has(event);
    });
  }
}

LeakTracker::~LeakTracker() = default;

uint64_t LeakTracker::outstanding_bytes() const { return state_->pairing.heap().live_bytes; }

void LeakTracker::on_allocation(std::function<void(const EventType&, Time, StackId, double)> handler) {
  const HeapEvidence evidence{state_->events, state_->coverage, state_->pairing.heap(), state_->groups};
  state_->pairing.on_object = [evidence, handler = std::move(handler)](const LiveObject& object) {
    const Site& site = evidence.heap.site(object.site);
    handler(*evidence.events.allocs[site.alloc].type, object.birth, site.stack,
            static_cast<double>(object.size) * static_cast<double>(evidence.stands_for(object)));
  };
}

LeakSummary LeakTracker::summarize() {
  Replay& replay = state_->replay;
  const Heap& heap = state_->pairing.heap();
  LeakSummary summary = state_->base_summary;
  summary.as_of = replay.observed_end();
  summary.window.begin = std::max(replay.selection().range.begin, replay.observed_begin());
  summary.window.end = std::max(summary.window.begin, std::min(replay.selection().range.end, summary.as_of));
  summary.allocations = heap.allocations;
  summary.frees = heap.frees;
  state_->groups.update(replay, state_->events, heap);
  judge(replay, {state_->events, state_->coverage, heap, state_->groups, !state_->min_age}, summary);

  const auto heaviest = std::ranges::max_element(heap.sites, {}, &Site::weight);
  if (heaviest != heap.sites.end() && heaviest->weight > 1) {
    summary.sample_one_in = heaviest->weight;
    summary.warnings.push_back(
        {WarningCode::uncertain,
         fmt::format("1 in {} allocations was recorded, so totals are estimates", summary.sample_one_in)});
  }
  if (state_->unseen_allocations > 0) {
    summary.warnings.push_back(
        {WarningCode::left_out,
         format_count(state_->unseen_allocations, "call") +
             " of posix_memalign may be missing: a probe cannot read the address that it "
             "returns; 'kreel trace -e uprobe:posix_memalign' lists them"});
  }
  const bool follows_libc = !replay.info().types_named("uretprobe:malloc").empty();
  if (follows_libc && heap.sites.empty() && !replay.has_intervals()) {
    summary.warnings.push_back({WarningCode::missing_events,
                                "no call of malloc was recorded; if a script starts the program, or it has "
                                "an allocator of its own, record it with -p or "
                                "with --allocator FILE"});
  }
  const bool has_young = std::ranges::count(summary.uncertain, Doubt::young, &Leak::doubt) > 0;
  if (has_young && !replay.has_intervals() &&
      elapsed(summary.window.begin, summary.as_of) < 2 * summary.min_age) {
    summary.warnings.push_back(
        {WarningCode::uncertain,
         fmt::format("the trace is too short for most objects to reach the minimum age of {}; keep recording "
                     "for a second after the work, or lower --min-age",
                     format_duration(summary.min_age))});
  }
  return summary;
}

}  // namespace kreel::analyzer
