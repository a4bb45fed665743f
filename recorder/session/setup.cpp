#include "recorder/session/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/units.h"
#include "format/model/overhead_note.h"
#include "recorder/flight/snapshots.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/allocations/allocator_watch.h"
#include "recorder/sources/bpf/kernel_needs.h"
#include "recorder/sources/cgroups/task_cgroups.h"
#include "recorder/sources/events/refusal.h"
#include "recorder/sources/events/running_machine.h"
#include "recorder/sources/perf_counters/count_recorder.h"
#include "recorder/sources/titles/titles.h"
#include "recorder/sources/user_symbols/reader_pool.h"
#include "recorder/sources/user_symbols/user_symbols.h"
#include "recorder/sources/waits/sighting_writer.h"

namespace kreel::recorder {
namespace {

std::unique_ptr<Output> prepare_output(const RecorderOptions& options) {
  options.flight.check();
  if (!options.flight.is_on) return open_output(options.output);
  if (options.output.is_relayed)
    throw UsageError("--flight keeps the trace on the machine that is recorded; with --ssh, use --max-size");
  if (options.output.when_full || !options.output.folder.empty())
    throw UsageError("--flight takes neither --when-full nor --output-dir; -o names its folder");
  Snapshots::check_output(options.output);
  return nullptr;
}

constexpr uint64_t kLeastToFollow = uint64_t{32} << 20;
// The files that the background readers keep open. Most are programs whose symbols are being read.
constexpr size_t kDescriptorsOfReaders = 2 * ReaderPool::kMostEntries + 1024;

bool points_at(const PlannedEvent& event, Pointee pointee) {
  return std::ranges::count(event.type.fields, pointee, &Field::pointee) > 0;
}

// Presets choose their own events, so only now is it known whether these options have any effect.
void warn_of_idle_options(const EventOptions& options, std::span<const PlannedEvent> events, bool counts) {
  const auto has_frequency = [](const PlannedEvent& event) { return event.attr.freq != 0; };
  if (options.frequency && std::ranges::none_of(events, has_frequency))
    warn(
        "-F does not apply, as no clock or hardware counter is sampled; freq= sets the rate of another "
        "event");
  if ((options.exclude_user || options.exclude_kernel) && !counts &&
      std::ranges::none_of(events, &PlannedEvent::has_locations)) {
    warn("--exclude-user and --exclude-kernel do not apply, as neither counters nor stacks are recorded");
  }
}

// The kernel wakes the recorder when a quarter of the buffer is used, which leaves the rest for the delay
// until it runs. Large buffers wake it at an eighth (512 KiB to 2 MiB): frequent wakeups cost cache misses.
// With a budget, it must be woken before the unread samples have cost more than a small part of it.
Ring make_ring(Cpu cpu, size_t bytes, std::optional<double> budget = std::nullopt) {
  constexpr double kBytesPerPercent = 256 << 10;
  const size_t usual = std::clamp<size_t>(bytes / 8, std::min<size_t>(bytes / 4, 512 << 10), 2 << 20);
  return {cpu, bytes,
          budget ? std::min(usual, page_size() + static_cast<size_t>(*budget * kBytesPerPercent)) : usual};
}

// The kernel drops every sample that is larger than the ring buffer.
void require_room_for_samples(std::span<const PlannedEvent> events, size_t ring_bytes) {
  for (const PlannedEvent& event : events) {
    if (ring_bytes >= 2 * size_t{event.attr.sample_stack_user}) continue;
    throw UsageError(fmt::format(
        "ring buffers of {} are too small for stack copies of {}; give a larger -m or --max-memory, or a "
        "smaller --call-graph dwarf,SIZE",
        format_size(ring_bytes), format_size(event.attr.sample_stack_user)));
  }
}

}  // namespace

Setup::Setup(RecorderOptions& recorder_options)
    : options(recorder_options),
      output(prepare_output(options)),
      command(options.command.empty() ? nullptr
                                      : std::make_unique<Command>(options.command, signals.original_mask(),
                                                                  output && output->is_standard_output())) {
  raise_limits();
  target = Target::resolve(options.target, command ? std::optional(command->pid()) : std::nullopt);
  choose_events();
  require_perf_events();
  control.emplace(options.output.is_relayed && options.control_path.empty() ? "none" : options.control_path);
  plan_levels();
  load_symbols();
  make_extensions();
  if (output) output->expect(describe());
  share_memory();
  team.grow_to(memory.writer.lanes);
  make_rings();
  require_room_for_samples(events, memory.ring_bytes);
  event_set.emplace(events, target, rings, cgroup_moves);
  reserve_descriptors(events.size() * rings.size() + sampled_threads + kDescriptorsOfReaders);
}

void Setup::choose_events() {
  std::vector<Selection> selections = options.events.selections;
  const bool stores_maps = !options.bpf.objects.empty();
  if (selections.empty() && options.presets.empty() && !stores_maps) options.presets.choose("default");
  for (const EventSelector& trigger : options.flight.triggers)
    selections.push_back({.selector = trigger, .use = EventUse::floor, .triggers = {""}});
  for (Selection& selection : selections) {
    if (options.events.stacks) selection.selector.attributes.set("stack");
  }
  RunningMachine machine(tracefs, symbols, target,
                         {options.events.frequency, options.command, [this] { return prepare_following(); }});
  presets = options.presets.plan(machine, options.events.stacks, /*bursts=*/!options.budget.is_unlimited);
  budget = options.budget.max_overhead;
  if (!budget && !presets.adaptive.empty() && !options.budget.is_unlimited)
    budget = BudgetOptions::kDefaultPercent;
  for (const PresetEvent& event : presets.events) {
    for (EventSelector& selector : parse_selector(event.selector)) {
      selections.push_back({std::move(selector), event.whole_machine, event.use});
    }
  }
  events = plan_events(selections, options.events, tracefs, probes);
  if (presets.followed) add_events(follower->plan_events(EventUse::named));
  if (events.empty() && presets.counted.empty() && !(selections.empty() && (presets.counters || stores_maps)))
    throw Error("this machine has none of the events asked for");
  for (const std::string& warning : presets.warnings) warn(warning);
  warn_of_idle_options(options.events, events, !presets.counted.empty());
}

void Setup::plan_levels() {
  // A recording of counters alone needs no tracefs, and should not mount it.
  if (std::ranges::any_of(events, [](auto& event) { return event.format.has_value(); }) ||
      (!events.empty() && !find_mounts("tracefs").empty())) {
    cgroup_moves = plan_cgroup_moves(tracefs);
  }
  const bool has_levels = budget && has_events(EventUse::detail);
  if (options.budget.min_history && !(has_levels && output && output->ring_size()))
    warn("--min-history applies only to the default preset in a ring file, with a --max-overhead");
  if (!has_levels) return;
  // Each of these takes about a thirtieth of the default memory, and less of a smaller one.
  const uint64_t memory_limit = options.max_memory.value_or(UINT64_MAX);
  if (ThreadWatcher::can_work())
    sampled_threads = std::min<uint64_t>(memory_limit / 32 / ThreadWatcher::kBytesPerThread, 384);
  if (options.budget.no_bpf) return;
  for (const std::string_view lack : {lack_of_lock_holders(tracefs), lack_of_leak_samples()}) {
    if (!lack.empty()) warn(std::string(lack));
  }
  // A recording of the kernel's allocations needs no burst of them.
  const auto is_of_memory = [](const PlannedEvent& event) { return event.type.attributes.has("role"); };
  const bool follows = has_events(EventUse::memory_burst) && !follower && memory_limit >= kLeastToFollow &&
                       lack_of_leak_samples().empty() && std::ranges::none_of(events, is_of_memory);
  try {
    const auto programs = load_programs(
        {.waits = true, .locks = lack_of_lock_holders(tracefs).empty(), .allocations = follows});
    long_waits = LongWaits::make(programs);
    add_events(long_waits->plan_events());
    if (!follows) return;
    follower = AllocationFollower::make(programs);
    add_events(follower->plan_events(EventUse::memory_burst));
  } catch (const Error& error) {
    const std::string_view reason = error.what();
    warn(fmt::format("a busy machine's waits will only be sampled, without the level long-waits: {}",
                     reason.substr(0, reason.find('\n'))));
  }
}

std::shared_ptr<OwnPrograms> Setup::load_programs(ProgramChoice choice) {
  if (const uint64_t least = symbols.memory() + LongWaits::kMapBytes + ProgramChoice::kLoadBytes;
      options.max_memory.value_or(least) < least)
    throw Error(fmt::format("loading the BPF programs needs a --max-memory of {}M", (least >> 20) + 1));
  return load_own_programs(choice);
}

// For --sample. If this fails, the preset samples with the kernel's filters.
bool Setup::prepare_following() {
  if (options.budget.no_bpf || !lack_of_leak_samples().empty()) return false;
  using enum HiddenFrees;
  for (const HiddenFrees hidden_frees : {by_fentry, by_arm64_kprobe, unseen}) {
    if (hidden_frees == by_arm64_kprobe && architecture() != "aarch64") continue;
    try {
      follower = AllocationFollower::make(load_programs({.allocations = true, .hidden_frees = hidden_frees}));
      follower->start({});
      return true;
    } catch (const Error&) {
      follower.reset();
    }
  }
  return false;
}

void Setup::add_events(std::vector<PlannedEvent> more) {
  for (PlannedEvent& event : more) {
    event.type.id = TypeId{static_cast<uint32_t>(events.size())};
    events.push_back(std::move(event));
  }
}

void Setup::load_symbols() {
  const auto needs_symbols = [](const PlannedEvent& event) {
    const bool has_kernel_frames =
        event.has_locations() && !event.attr.exclude_kernel && !event.attr.exclude_callchain_kernel;
    return has_kernel_frames || points_at(event, Pointee::symbol);
  };
  if (presets.task_states || std::ranges::any_of(events, needs_symbols)) symbols.load();
  if (std::ranges::any_of(events, [](auto& event) { return points_at(event, Pointee::string); })) {
    symbols.load_strings(tracefs.root() + "/printk_formats");
  }
  if (symbols.is_hidden()) {
    warn(
        "the kernel hides its addresses, so kernel functions will have no names. Give the recorder "
        "CAP_SYSLOG, and set kernel.kptr_restrict to 1 or less");
  }
}

void Setup::add_counters() {
  const std::string top = target.cgroup ? target.cgroup_path : target.follows_threads() ? "" : "/";
  cgroup_counters = std::make_shared<CgroupCounters>(CgroupCounters::Options{
      CgroupMounts::find(), top, share_of_budget(0.07, 0.005), options.counters.interval});
  auto recorder = make_counter_recorder(
      options.counters, target, {.read_groups = std::bind_front(&CgroupCounters::read, cgroup_counters)});
  counters = recorder.get();
  extensions.push_back(std::move(recorder));
}

void Setup::make_extensions() {
  if (needs_user_symbols())
    extensions.push_back(make_user_symbols(options.max_memory, share_of_budget(0.1, 0.05), inbox));
  if (presets.counters || options.counters.wanted) add_counters();
  if (!presets.allocator_files.empty()) extensions.push_back(make_allocator_watch(presets.allocator_files));
  if (options.titles && proc_shows_our_pids()) extensions.push_back(make_title_recorder());
  if (auto bpf =
          make_bpf_recorder({options.bpf, events, tracefs, inbox, options.max_memory, options.flight.is_on}))
    extensions.push_back(std::move(bpf));
  if (!presets.counted.empty()) {
    extensions.push_back(make_count_recorder(plan_counts(presets.counted, options.events, target, tracefs),
                                             presets.count_interval, target, options.flight.is_on));
  }
}

void Setup::share_memory() {
  const size_t online = online_cpus().size();
  memory_request = {
      .budget = options.max_memory,
      .ring_bytes = options.ring_bytes,
      .online_cpus = online,
      .offline_cpus = std::max(present_cpus().size(), online) - online,
      .fixed = symbols.memory() + (long_waits ? LongWaits::kMapBytes : 0) +
               (follower ? AllocationFollower::kMapBytes + online * AllocationFollower::kBytesPerCpu : 0) +
               sampled_threads * ThreadWatcher::kBytesPerThread,
      .keeps_history = options.flight.is_on,
      .threads = options.threads,
      .keeps_mappings = needs_mappings()};
  for (const auto& extension : extensions) memory_request.fixed += extension->memory_needed();
  memory = plan_memory(memory_request);
}

// Without CAP_IPC_LOCK, ring buffers count against the limit on locked memory, so halve them to fit.
void Setup::make_rings() {
  const std::vector<Cpu> online = online_cpus();
  for (;;) {
    try {
      for (const Cpu cpu : present_cpus()) {
        const bool is_online = std::ranges::binary_search(online, cpu);
        const auto size = [&](size_t bytes) { return is_online ? bytes : MemoryPlan::when_offline(bytes); };
        // A mapped file must be opened before its process exits, so each side-band record wakes the recorder.
        const size_t side_band = size(memory.side_band_bytes);
        rings.push_back({cpu, make_ring(cpu, size(memory.ring_bytes), budget),
                         needs_mappings() ? Ring(cpu, side_band, 1) : make_ring(cpu, side_band)});
      }
      return;
    } catch (const SystemError& error) {
      rings.clear();
      if (error.code() != EPERM && error.code() != ENOMEM)
        throw explain_refusal("anything", dummy_attr(), error.code());
      const bool shrinks_samples = !options.ring_bytes && memory.ring_bytes > 4 * memory.side_band_bytes;
      size_t& shrinking = shrinks_samples ? memory.ring_bytes : memory.side_band_bytes;
      if (shrinking <= page_size()) {
        throw Error(
            fmt::format("cannot lock memory for ring buffers of {} per CPU. Raise 'ulimit -l' or "
                        "kernel.perf_event_mlock_kb, give the recorder CAP_IPC_LOCK, or use a smaller -m",
                        format_size(memory.ring_bytes)));
      }
      shrinking /= 2;
    }
  }
}

std::vector<Pid> Setup::watched_processes() const {
  return event_set->sees_all_tasks() ? std::vector<Pid>() : target.processes();
}

bool Setup::needs_mappings() const { return std::ranges::any_of(events, &PlannedEvent::has_locations); }

bool Setup::needs_user_symbols() const {
  return !options.events.no_user_symbols && !options.events.exclude_user && needs_mappings();
}

bool Setup::has_events(EventUse use) const { return std::ranges::count(events, use, &PlannedEvent::use) > 0; }

// What the readers have to do does not grow with the CPUs for ever, so none gets more than two CPUs' budget.
Allowance Setup::share_of_budget(double fraction, double otherwise) const {
  if (!budget) return otherwise;
  return {*budget / 100 * std::min(fraction * static_cast<double>(online_cpus().size()), 2.0), pace};
}

TraceInfo Setup::describe() const {
  TraceInfo info = describe_host();
  info.command_line = options.command_line;
  info.presets = presets.includes;
  info.scope = target.scope;
  info.settings.set_all(presets.settings);
  for (const PlannedEvent& event : events) info.add_type(event.type);
  if (target.cgroup) info.settings.set(kScopeCgroupSetting, target.cgroup_path);
  if (budget) info.settings.set(overhead_note::kBudgetSetting, fmt::format("{:f}", *budget));
  info.settings.set(overhead_note::kSlownessSetting, fmt::format("{:.1f}", slowness));
  info.add_type(overhead_note::make_type());
  if (sampled_threads > 0) SightingWriter::add_types(info);
  return info;
}

void Setup::join_workers() {
  for (Worker* worker : {&output_worker, &kernel_worker, &proc_worker}) worker->join();
}

}  // namespace kreel::recorder
