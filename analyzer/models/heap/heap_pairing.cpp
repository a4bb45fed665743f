#include "analyzer/models/heap/heap_pairing.h"

#include <algorithm>

#include "analyzer/models/heap/freed_later.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// No real object is larger. The cap keeps a forged size from overflowing when multiplied by a sampling rate.
constexpr uint64_t kLargestObject = uint64_t{1} << 47;

uint64_t size_in(const AllocEvent& alloc, const Event& event) {
  if (alloc.size == nullptr) return 0;
  const uint64_t value = event.record.integer(*alloc.size);
  return (alloc.size_is_order ? uint64_t{1} << (value & 31) : value) * alloc.size_unit;
}

// kfree_rcu passes the object's address, or before Linux 6.3 the offset of its rcu_head, which is below 4096.
uint64_t rcu_object(uint64_t head, uint64_t object_or_offset) {
  return object_or_offset < 4096 ? head - object_or_offset : object_or_offset;
}

FieldsRead fields_read(const MemoryEvent& source, FieldsRead fields) {
  fields.push_back(source.address);
  if (source.filter) source.filter->list_fields(fields);
  return fields;
}

uint64_t lost_of(const Gap& gap, const EventType& type, uint64_t frees_in_each) {
  if (!gap.affects(type.id)) return 0;
  const auto share = std::ranges::find(gap.types, type.id, &TypeCount::type);
  const bool has_share = share != gap.types.end() && share->count > 0;
  const uint64_t events = has_share ? share->count : gap.lost;
  if (events == 0 || events >= Loss::kUncounted / frees_in_each) return Loss::kUncounted;
  return has_share ? events * frees_in_each : events;
}

}  // namespace

HeapPairing::HeapPairing(Replay& replay, const MemoryEvents& events) : replay_(replay), events_(events) {
  // Frees count at the trace's edges too. Allocations there are skipped, because their frees may be missing.
  for (const FreeEvent& free : events.frees) {
    const auto handle =
        free.address->kind == FieldKind::integers ? &HeapPairing::on_bulk_free : &HeapPairing::on_free;
    replay.on(
        *free.type, fields_read(free, {free.cache, free.rcu_head, free.count, free.size, free.is_inferred}),
        [this, &free, handle](const Event& event) { (this->*handle)(free, event); }, Edges::include);
  }
  for (const AllocEvent& alloc : events.allocs) {
    Allocator& allocator =
        allocators_.emplace_back(Allocator{alloc, static_cast<uint32_t>(allocators_.size())});
    if (alloc.kind == MemoryKind::sampled && alloc.type->attributes.has(kBurstAttribute))
      heap_.burst_begin = Time{};
    if (alloc.frame != nullptr || alloc.place != nullptr || alloc.is_break) {
      const auto handle = alloc.is_break ? &HeapPairing::on_break : &HeapPairing::on_result;
      replay.on(*alloc.type,
                [this, &allocator, handle](const Event& event) { (this->*handle)(allocator, event); });
      continue;
    }
    if (alloc.entry.type == nullptr) {
      replay.on(*alloc.type,
                fields_read(alloc, {alloc.size, alloc.call_site, alloc.cache, alloc.requested, alloc.weight}),
                [this, &allocator](const Event& event) { on_alloc(allocator, event); });
      continue;
    }
    replay.on(
        *alloc.entry.type, [this, &allocator](const Event& event) { on_entry(allocator, event); },
        Edges::include);
    replay.on(
        *alloc.type, [this, &allocator](const Event& event) { on_return(allocator, event); }, Edges::include);
  }
  for (const OuterCall& probe : events.outer_calls)
    replay.on(*probe.type, [this, &probe](const Event& event) { on_outer_call(probe, event); });
  slab_events_.resize(replay.info().types.size());
  const auto note_slab = [this](const MemoryEvent& source) {
    if (source.kind == MemoryKind::slab) slab_events_[raw(source.type->id)] = &source;
  };
  std::ranges::for_each(events.allocs, note_slab);
  std::ranges::for_each(events.frees, note_slab);
  replay.on_prefetch([this](std::span<const Event> coming) { prefetch(coming); });
  const EventType freed_later = make_freed_later_type();
  for (const EventType* type : replay.info().types_named(freed_later.name)) {
    const auto forget = [this](const Event& note) {
      const uint64_t* values = note.record.values;
      release(objects_of(static_cast<MemoryKind>(values[0] % kMemoryKinds), note), values[1], note.time);
    };
    if (type->fields == freed_later.fields) replay.on(*type, forget, Edges::include);
  }
  replay.on_gap([this](const Gap& gap) { on_gap(gap); }, Standby::include);
  replay.on(Note::task_exit, [this](const Event& event) { on_exit(event); });
  replay.on(Note::task_exec, [this, has_programs = !events.outer_calls.empty()](const Event& event) {
    retire(event.task->pid);
    if (has_programs) heap_.starts[event.task->pid] = event.time;
  });
  replay.on(Note::task_start, [this](const Event& event) {
    if (raw(event.task->pid) == raw(event.task->tid)) retire(event.task->pid);
  });
}

// Once the table of live objects outgrows the CPU's cache, cache misses take most of a replay's time.
void HeapPairing::prefetch(std::span<const Event> events) const {
  constexpr size_t kCachedObjects = 8192;
  if (heap_.kernel.size() < kCachedObjects) return;
  for (const Event& event : events) {
    if (const MemoryEvent* source = slab_events_[raw(event.type->id)])
      heap_.kernel.prefetch(address_in(*source, event));
  }
}

void HeapPairing::on_alloc(Allocator& allocator, const Event& event) {
  const AllocEvent& alloc = allocator.event;
  const uint64_t address = address_in(alloc, event);
  if (!is_object(alloc, address)) return;
  // For a user-defined event, the filter says which occurrences are allocations.
  if (!alloc.is_standard && alloc.filter && !alloc.filter->matches(event)) return;
  add(objects_of(alloc.kind, event), address, make_object(allocator, event, size_in(alloc, event)),
      Time::max());
}

// Whether a realloc of the object is in progress. Another thread can get its address before that returns.
bool HeapPairing::is_being_resized(uint64_t address, const LiveObject& object) const {
  return std::ranges::any_of(allocators_, [&](const Allocator& allocator) {
    return std::ranges::any_of(allocator.calls, [&](const auto& call) {
      return call.second.old_address == address && call.second.old_birth == object.birth;
    });
  });
}

void HeapPairing::on_free(const FreeEvent& free, const Event& event) {
  if (free.filter && !free.filter->matches(event)) return;
  uint64_t address = address_in(free, event);
  if (free.rcu_head != nullptr) address = rcu_object(event.record.integer(*free.rcu_head), address);
  if (address == 0) return;
  if (free.size != nullptr)
    return unmap(process_of(event), address, event.record.integer(*free.size), event.time);
  if (free.kind == MemoryKind::process) return on_process_free(address, event);
  Site* site = release(objects_of(free.kind, event), address, event.time);
  if (site != nullptr && free.is_inferred != nullptr)
    site->free_stats.hidden += event.record.integer(*free.is_inferred) & 1;
  // Most kernels give the slab cache's name only in the free event.
  if (site != nullptr && free.cache != nullptr) site->note_cache(event.record.text(*free.cache));
}

void HeapPairing::on_bulk_free(const FreeEvent& free, const Event& event) {
  if (free.filter && !free.filter->matches(event)) return;
  const uint64_t fetched = free.address->slot_count;
  const uint64_t count = free.count != nullptr ? event.record.integer(*free.count) : fetched;
  LiveObjects& objects = objects_of(free.kind, event);
  for (uint32_t i = 0; i < std::min(count, fetched); ++i) {
    Site* site = release(objects, address_in(free, event, i), event.time);
    // The probe read only the start of the array. The other objects most likely come from the same sites.
    if (site != nullptr && count > fetched) ++site->free_stats.hidden;
  }
}

void HeapPairing::on_gap(const Gap& gap) {
  for (size_t index = 0; index < kMemoryKinds; ++index) {
    const auto kind = static_cast<MemoryKind>(index);
    if (kind == MemoryKind::sampled && heap_.burst_begin) {
      end_burst(gap);
      continue;
    }
    Losses& losses = heap_.losses[index];
    uint64_t frees = 0;
    const auto add_lost = [&](uint64_t lost) {
      // A gap that lists no types gives its whole count for each type, so do not add those up.
      frees = gap.types.empty() ? std::max(frees, lost) : std::min(frees + lost, Loss::kUncounted);
    };
    for (const FreeEvent& free : events_.frees) {
      if (events_.releases(free, kind))
        add_lost(lost_of(gap, *free.type, std::max(free.address->slot_count, 1U)));
    }
    for (const AllocEvent& alloc : events_.allocs) {
      if (alloc.kind != kind) continue;
      losses.of_allocations |= gap.affects(alloc.type->id);
      if (alloc.entry.old_address == nullptr) continue;
      for (const EventType* half : {alloc.entry.type, alloc.type}) add_lost(lost_of(gap, *half, 1));
    }
    if (frees == 0) continue;
    losses.of_frees.push_back({gap.end, frees});
    losses.blind.add(gap);
  }
}

// Nothing is known of a sampled object once its free could have been missed.
void HeapPairing::end_burst(const Gap& gap) {
  const auto is_affected = [&](const FreeEvent& free) {
    return free.kind == MemoryKind::sampled && gap.affects(free.type->id);
  };
  if (std::ranges::none_of(events_.frees, is_affected)) return;
  const Time begin = heap_.burst_begin.value_or(gap.begin);
  for (const auto& [address, object] : std::exchange(heap_.sampled, {})) {
    heap_.live_bytes -= object.size;
    if (object.birth >= begin) heap_.unfollowed.push_back({object, {begin, gap.begin}});
  }
  heap_.burst_begin = std::max(begin, gap.end);
}

// Threads can outlive the main thread, so its exit keeps the process's objects for them to free.
void HeapPairing::on_exit(const Event& event) {
  constexpr size_t kExitedKept = 256;
  const Pid pid = event.task->pid;
  threads_.erase(event.task->tid);
  if (raw(pid) != raw(event.task->tid)) return;
  heap_.exits[pid] = event.time;
  const auto process = heap_.processes.find(pid);
  if (process == heap_.processes.end()) return;
  process->second.has_exited = true;
  if (std::ranges::count(replay_.info().scope.pids, pid) == 0) exited_.push_back(pid);
  if (exited_.size() <= kExitedKept) return;
  const auto oldest = heap_.processes.find(exited_.front());
  if (oldest != heap_.processes.end() && oldest->second.has_exited) retire(exited_.front());
  exited_.pop_front();
}

void HeapPairing::retire(Pid pid) {
  heap_.starts.erase(pid);
  const auto process = heap_.processes.extract(pid);
  if (!process) return;
  for (const auto& [address, object] : process.mapped().objects) {
    heap_.live_bytes -= object.size;
    if (object.owner == OwnerId::unselected) continue;
    UnfreedAtExit& unfreed = heap_.unfreed_at_exit[object.site];
    const uint64_t bytes = unfreed.total.size + object.size;
    if (unfreed.objects++ == 0 || object.birth < unfreed.total.birth) unfreed.total = object;
    unfreed.total.size = bytes;
  }
}

ProcessHeap& HeapPairing::process_of(const Event& event) {
  ProcessHeap& process = heap_.processes[event.task->pid];
  process.has_exited = false;
  return process;
}

LiveObjects& HeapPairing::objects_of(MemoryKind kind, const Event& event) {
  if (kind == MemoryKind::process) return process_of(event).objects;
  return kind == MemoryKind::pages ? heap_.pages : kind == MemoryKind::sampled ? heap_.sampled : heap_.kernel;
}

// `stack`, if given, takes the place of the event's.
LiveObject HeapPairing::make_object(Allocator& allocator, const Event& event, uint64_t size, StackId stack) {
  const AllocEvent& alloc = allocator.event;
  const size_t known_sites = heap_.sites.size();
  SiteId site = stack != StackId::none ? site_of_stack(allocator, stack) : find_site(allocator, event);
  if (raw(site) >= known_sites) heap_.site(site).vmalloc_scale = vmalloc_scale(alloc, event);
  if (alloc.weight != nullptr) site = weighted_site(allocator, site, event.record.integer(*alloc.weight));
  if (const uint64_t scale = heap_.site(site).vmalloc_scale; scale != 0) {
    size = (event.record.integer(*alloc.requested) & 0x1ffff) * scale;
    heap_.site(site).note_cache(kVmalloc);
  } else if (alloc.cache != nullptr) {
    heap_.site(site).note_cache(event.record.text(*alloc.cache));
  }
  const bool is_selected =
      alloc.is_wanted && replay_.selection().has(event) && (!alloc.filter || alloc.filter->matches(event));
  return {event.time, std::min(size, kLargestObject), site,
          is_selected ? find_owner(*event.task) : OwnerId::unselected};
}

// An object at this address that was allocated since `call_begin` came from a nested call, and is replaced.
void HeapPairing::add(LiveObjects& objects, uint64_t address, const LiveObject& object, Time call_begin) {
  const bool is_selected = object.owner != OwnerId::unselected;
  heap_.allocations += is_selected;
  const auto [entry, is_new] = objects.try_emplace(address, object);
  heap_.live_bytes += is_new ? object.size : 0;
  LiveObject& old = entry->second;
  if (on_object && is_selected && (is_new || (old.birth < call_begin && !is_same_allocation(old, object))))
    on_object(object);
  if (is_new) return;
  const bool was_selected = old.owner != OwnerId::unselected;
  if (old.birth >= call_begin) {
    heap_.allocations -= was_selected;
  } else if (is_being_resized(address, old)) {
    count_free(old, object.birth);
    heap_.live_bytes += old.size;
  } else if (is_same_allocation(old, object)) {
    heap_.allocations -= is_selected && was_selected;
    if (was_selected) return;
  } else {
    Site& site = heap_.site(old.site);
    site.free_stats.hidden += old.birth > heap_.losses[raw(events_.allocs[site.alloc].kind)].blind.latest();
    heap_.frees += was_selected;
  }
  heap_.live_bytes += object.size - old.size;
  old = object;
}

// Two events can show one allocation: a tracepoint and a probe on its caller, or overlapping selectors.
bool HeapPairing::is_same_allocation(const LiveObject& old, const LiveObject& fresh) const {
  const AllocEvent& first = events_.allocs[heap_.site(old.site).alloc];
  const AllocEvent& second = events_.allocs[heap_.site(fresh.site).alloc];
  if (&first == &second || elapsed(old.birth, fresh.birth) > 10ms) return false;
  const bool are_allocators = first.kind == second.kind && first.kind != MemoryKind::other;
  return !are_allocators || (old.size == fresh.size && first.kind != MemoryKind::process);
}

Site* HeapPairing::release(LiveObjects& objects, uint64_t address, Time time) {
  const auto found = objects.find(address);
  if (found == objects.end()) return nullptr;
  const LiveObject object = found->second;
  objects.erase(found);
  count_free(object, time);
  return &heap_.site(object.site);
}

void HeapPairing::count_free(const LiveObject& object, Time time) {
  FreeStats& free_stats = heap_.site(object.site).free_stats;
  const Duration life = elapsed(object.birth, time);
  heap_.live_bytes -= object.size;
  ++free_stats.freed;
  free_stats.total_life_ns += static_cast<double>(life.count());
  free_stats.longest_life = std::max(free_stats.longest_life, life);
  heap_.frees += object.owner != OwnerId::unselected;
}

SiteId HeapPairing::find_site(Allocator& allocator, const Event& event) {
  if (event.stack == nullptr) return site_of_caller(allocator, event);
  const StackId stack = replay_.stacks().keep(event.stack);
  if (raw(stack) >= allocator.by_stack.size()) allocator.by_stack.resize(2 * size_t{raw(stack)} + 1);
  uint32_t& known = allocator.by_stack[raw(stack)];
  if (known != 0) return SiteId{known - 1};
  // For kernel memory, the user frames are not part of the site.
  const StackId part =
      allocator.event.kind == MemoryKind::process ? stack : replay_.stacks().kernel_part(stack);
  if (part == StackId::none) return site_of_caller(allocator, event);
  known = raw(site_of_stack(allocator, part)) + 1;
  return SiteId{known - 1};
}

SiteId HeapPairing::weighted_site(Allocator& allocator, SiteId site, uint64_t weight) {
  constexpr uint64_t kHeaviest = 1 << 20;
  const auto bounded = static_cast<uint32_t>(std::clamp<uint64_t>(weight, 1, kHeaviest));
  const auto [entry, is_new] =
      allocator.by_weight.try_emplace({site, bounded}, SiteId{static_cast<uint32_t>(heap_.sites.size())});
  if (is_new) heap_.sites.emplace_back(Site(heap_.site(site))).weight = bounded;
  return entry->second;
}

// No event gives the size of a vmalloc area on all kernels. But the area has a list of its pages, with a
// pointer for each. A list of up to a page comes from kmalloc. A longer one is a vmalloc area itself, and so
// on.
uint64_t HeapPairing::vmalloc_scale(const AllocEvent& alloc, const Event& event) const {
  constexpr uint64_t kLargestScale = uint64_t{1} << 30;
  const auto is_in = [&](uint64_t address, std::string_view function) {
    const Mapping* mapping = event.symbols->kernel_mapping(address);
    const Symbol* symbol =
        mapping != nullptr ? event.symbols->symbol(*mapping->module, mapping->offset_of(address)) : nullptr;
    return symbol != nullptr && symbol->name.starts_with(function);
  };
  if (alloc.requested == nullptr || alloc.call_site == nullptr) return 0;
  // Newer kernels inline the first of these into the second.
  const uint64_t call_site = event.record.integer(*alloc.call_site);
  const std::string_view allocates_area =
      is_in(call_site, "__vmalloc_area_node") ? "__vmalloc_area_node" : "__vmalloc_node_range";
  if (!is_in(call_site, allocates_area)) return 0;
  const uint64_t pointers_in_page = page_size_ / sizeof(uint64_t);
  uint64_t scale = 1;
  for (const Stack* frame = event.stack; frame != nullptr && frame->location->kind == LocationKind::kernel;
       frame = frame->caller) {
    // The kernel keeps the stacks of threads that have exited for new ones, which would look like a leak.
    if (is_in(frame->location->address, "copy_process")) return 0;
    if (is_in(frame->location->address, allocates_area) && scale * pointers_in_page <= kLargestScale)
      scale *= pointers_in_page;
  }
  return std::max(scale, pointers_in_page);
}

SiteId HeapPairing::site_of_stack(Allocator& allocator, StackId stack) {
  const auto [entry, is_new] =
      allocator.by_kept_stack.try_emplace(stack, SiteId{static_cast<uint32_t>(heap_.sites.size())});
  if (is_new) heap_.sites.push_back({.stack = stack, .alloc = allocator.index});
  return entry->second;
}

SiteId HeapPairing::site_of_caller(Allocator& allocator, const Event& event) {
  const Field* field = allocator.event.call_site;
  const uint64_t address = field != nullptr ? event.record.integer(*field) : 0;
  const auto [entry, is_new] = allocator.by_call_site.try_emplace(address);
  if (is_new) {
    const Location location{address, event.symbols->kernel_mapping(address)};
    const Stack frame{&location};
    entry->second = site_of_stack(allocator, replay_.stacks().keep(address != 0 ? &frame : nullptr));
  }
  return entry->second;
}

OwnerId HeapPairing::find_owner(const Task& task) {
  RecentOwner& recent = recent_owners_[static_cast<uint32_t>(task.tid) % recent_owners_.size()];
  if (recent.owner.pid == task.pid && recent.owner.comm == task.comm && recent.id != OwnerId::unselected) {
    return recent.id;
  }
  const auto [entry, is_new] = owner_ids_.try_emplace(Task{.pid = task.pid, .comm = task.comm},
                                                      OwnerId{static_cast<uint32_t>(heap_.owners.size())});
  if (is_new) heap_.owners.push_back({task.pid, task.comm});
  recent = {{task.pid, task.comm}, entry->second};
  return recent.id;
}

}  // namespace kreel::analyzer
