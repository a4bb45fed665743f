// The part of HeapPairing that turns the calls of a program's allocator into objects.
#include <algorithm>

#include "analyzer/models/heap/heap_pairing.h"
#include "format/recording/presets/allocator_functions.h"

namespace kreel::analyzer {
namespace {

// Whether a function whose stack pointer is `inner` may have been called by the one at `outer`, through a few
// small frames.
bool is_called_from(uint64_t outer, uint64_t inner) { return outer - inner <= 1024; }

// An allocator maps memory for its objects, and the C library for the stacks of threads.
bool is_in_allocator_library(const Location* caller) {
  return caller != nullptr && caller->mapping != nullptr &&
         is_allocator_library(caller->mapping->module->name);
}

Enlargement enlarged(const ProcessHeap& process, uint64_t address, const LiveObject& old, Time time) {
  const auto known = process.enlargements.find(address);
  const bool has_grown = known != process.enlargements.end() && known->second.birth == old.birth;
  return {old.birth, time, has_grown ? known->second.first_size : old.size,
          has_grown ? known->second.steps + 1 : 1};
}

// The time to give as that of the free, so that the statistics of lifetimes count only the object's last
// size.
Time end_of_last_size(const ProcessHeap& process, uint64_t address, Time birth, Time time) {
  const auto known = process.enlargements.find(address);
  return known != process.enlargements.end() && known->second.birth == birth
             ? birth + elapsed(known->second.last, time)
             : time;
}

}  // namespace

// Of calls within one another, the outermost has the program's own function as its caller.
void HeapPairing::on_outer_call(const OuterCall& probe, const Event& event) {
  const uint64_t frame = event.record.integer(*probe.frame);
  Thread& thread = threads_[event.task->tid];
  std::optional<PendingCall>& outer = probe.step != nullptr ? thread.sbrk : thread.outer;
  if (!outer || outer->probe == &probe || !is_called_from(outer->frame, frame))
    outer = {&probe, event.time, replay_.stacks().keep(event.stack), frame};
  if (probe.size != nullptr) outer->size = event.record.integer(*probe.size);
  if (probe.step != nullptr) outer->size = event.record.integer(*probe.step);
  if (probe.place != nullptr) outer->place = event.record.integer(*probe.place);
}

std::optional<HeapPairing::PendingCall> HeapPairing::take_outer_call(Tid tid, uint64_t frame) {
  const auto thread = threads_.find(tid);
  const std::optional<PendingCall> outer =
      thread != threads_.end() ? std::exchange(thread->second.outer, std::nullopt) : std::nullopt;
  return outer && is_called_from(outer->frame, frame) ? outer : std::nullopt;
}

bool HeapPairing::is_inside_allocator(Tid tid, uint64_t frame) const {
  const auto thread = threads_.find(tid);
  if (thread != threads_.end() && thread->second.outer && thread->second.outer->probe->size != nullptr &&
      thread->second.outer->frame > frame)
    return true;
  return std::ranges::any_of(allocators_, [&](const Allocator& allocator) {
    const auto call = allocator.calls.find(tid);
    return !allocator.event.entry.maps() && call != allocator.calls.end() && call->second.frame > frame;
  });
}

void HeapPairing::on_entry(Allocator& allocator, const Event& event) {
  const AllocEvent::Entry& entry = allocator.event.entry;
  const Tid tid = event.task->tid;
  Call call{event.time, event.record.integer(*entry.size)};
  if (entry.count != nullptr) call.size *= event.record.integer(*entry.count);
  if (entry.frame != nullptr) call.frame = event.record.integer(*entry.frame);
  if (entry.maps()) {
    call.size = whole_pages(call.size);
    call.old_size = entry.old_size != nullptr ? event.record.integer(*entry.old_size) : 0;
    // A mapping that cannot be used only reserves addresses.
    call.is_ignored = (entry.protection != nullptr && (event.record.integer(*entry.protection) & 7) == 0) ||
                      is_inside_allocator(tid, call.frame);
  } else if (const auto outer = take_outer_call(tid, call.frame)) {
    call.stack = outer->stack;
  }
  if (entry.old_address != nullptr) call.old_address = event.record.integer(*entry.old_address);
  const ProcessHeap& process = process_of(event);
  if (const auto old = process.objects.find(call.old_address); old != process.objects.end()) {
    // If one realloc calls another, the outer one does it all.
    call.is_ignored |= std::ranges::any_of(allocators_, [&](const Allocator& other) {
      const auto outer = &other != &allocator ? other.calls.find(tid) : other.calls.end();
      return outer != other.calls.end() && outer->second.old_address == call.old_address;
    });
    call.old_birth = old->second.birth;
    if (call.size > old->second.size)
      call.enlargement = enlarged(process, call.old_address, old->second, event.time);
  }
  allocator.calls[tid] = call;
}

void HeapPairing::on_return(Allocator& allocator, const Event& event) {
  const AllocEvent& alloc = allocator.event;
  const auto pending = allocator.calls.extract(event.task->tid);
  const Call call = pending ? pending.mapped() : Call{Time::max()};
  const uint64_t address = address_in(alloc, event);
  if (call.is_ignored || (!is_object(alloc, address) && call.size > 0)) return;
  ProcessHeap& process = process_of(event);
  const auto old = call.old_birth ? process.objects.find(call.old_address) : process.objects.end();
  if (old != process.objects.end() && old->second.birth == call.old_birth &&
      (!alloc.entry.maps() || old->second.size == whole_pages(call.old_size)))
    release(process.objects, call.old_address,
            end_of_last_size(process, call.old_address, old->second.birth, event.time));
  process.enlargements.erase(call.old_address);
  if (alloc.entry.maps()) {
    unmap(process, call.old_address, call.old_size, event.time);
    unmap(process, address, call.size, event.time);
    if (!pending || is_in_allocator_library(event.stack != nullptr ? event.stack->location : nullptr)) return;
  }
  // A realloc of a known object is not a new allocation, so it counts at an edge too.
  if (!is_object(alloc, address) || (replay_.is_at_edge(event.time) && !call.old_birth)) return;
  add_to_process(allocator, event, address, call);
  if (alloc.entry.maps()) process.mappings.insert(address);
}

void HeapPairing::on_result(Allocator& allocator, const Event& event) {
  const AllocEvent& alloc = allocator.event;
  std::optional<PendingCall>& outer = threads_[event.task->tid].outer;
  if (!outer || outer->probe->size == nullptr) return;
  const bool is_its_result = alloc.place != nullptr
                                 ? event.record.integer(*alloc.place) == outer->place
                                 : event.record.integer(*alloc.frame) == outer->frame && outer->place == 0;
  if (!is_its_result) return;
  const Call call{.begin = outer->begin, .size = outer->size, .stack = outer->stack};
  outer.reset();
  if (const uint64_t address = address_in(alloc, event); is_object(alloc, address))
    add_to_process(allocator, event, address, call);
}

void HeapPairing::on_break(Allocator& allocator, const Event& event) {
  ProcessHeap& process = process_of(event);
  const Field* frame_field = event.type->find_integer("frame");
  const uint64_t end = address_in(allocator.event, event),
                 frame = frame_field != nullptr ? event.record.integer(*frame_field) : 0;
  if (end == 0) return;
  std::optional<PendingCall> outer = std::exchange(threads_[event.task->tid].sbrk, std::nullopt);
  if (outer && !is_called_from(outer->frame, frame)) outer.reset();
  const uint64_t last_end = std::exchange(process.data_end, end),
                 before = outer ? end - outer->size : last_end;
  if (before != 0 && end < before) unmap(process, end, before - end, event.time);
  if (is_inside_allocator(event.task->tid, frame)) return;
  const StackId stack = outer ? outer->stack : replay_.stacks().keep(event.stack);
  const StackId caller = stack != StackId::none ? replay_.stacks().caller(stack) : stack;
  if (before == 0 || end <= before || caller == StackId::none ||
      is_in_allocator_library(&replay_.stacks().location(caller)))
    return;
  add_to_process(allocator, event, before, {.begin = event.time, .size = end - before, .stack = stack});
  process.mappings.insert(before);
}

void HeapPairing::add_to_process(Allocator& allocator, const Event& event, uint64_t address,
                                 const Call& call) {
  ProcessHeap& process = process_of(event);
  add(process.objects, address, make_object(allocator, event, call.size, call.stack), call.begin);
  threads_[event.task->tid].last_object = address;
  if (!call.enlargement) return;
  process.objects[address].birth = call.enlargement->birth;
  process.enlargements[address] = *call.enlargement;
}

// A vector grows by allocating a larger object from the same stack, and then freeing the old one.
void HeapPairing::on_process_free(uint64_t address, const Event& event) {
  constexpr uint64_t kSmallestCopied = 256;
  ProcessHeap& process = process_of(event);
  const auto old = process.objects.find(address);
  if (old == process.objects.end()) return;
  const uint64_t latest = std::exchange(threads_[event.task->tid].last_object, 0), size = old->second.size;
  const auto copy =
      latest != address && size >= kSmallestCopied ? process.objects.find(latest) : process.objects.end();
  const bool has_grown = copy != process.objects.end() &&
                         heap_.site(copy->second.site).stack == heap_.site(old->second.site).stack &&
                         copy->second.birth > old->second.birth && copy->second.size >= size + size / 4 &&
                         copy->second.size <= 4 * size;
  const Time end = has_grown ? end_of_last_size(process, address, old->second.birth, event.time) : event.time;
  if (has_grown) {
    const Enlargement enlargement = enlarged(process, address, old->second, event.time);
    process.enlargements[latest] = enlargement;
    copy->second.birth = old->second.birth;
  }
  process.enlargements.erase(address);
  release(process.objects, address, end);
}

uint64_t HeapPairing::whole_pages(uint64_t bytes) const {
  constexpr uint64_t kMost = uint64_t{1} << 47;
  return (std::min(bytes, kMost) + page_size_ - 1) / page_size_ * page_size_;
}

// What is left of a mapping on either side of the range stays an object.
void HeapPairing::unmap(ProcessHeap& process, uint64_t address, uint64_t size, Time time) {
  const uint64_t end = address + whole_pages(size);
  auto next = process.mappings.lower_bound(address);
  if (next != process.mappings.begin()) --next;
  while (end > address && next != process.mappings.end() && *next < end) {
    const uint64_t start = *next++;
    const auto found = process.objects.find(start);
    const LiveObject whole = found != process.objects.end() ? found->second : LiveObject{};
    if (whole.size > 0 && start + whole.size <= address) continue;
    process.mappings.erase(start);
    if (start >= address && start + whole.size <= end) {
      release(process.objects, start, time);
      continue;
    }
    process.objects.erase(start);
    heap_.live_bytes -= whole.size;
    for (const auto& [from, to] : {std::pair(start, address), std::pair(end, start + whole.size)}) {
      if (from >= to || whole.size == 0) continue;
      (process.objects[from] = whole).size = to - from;
      process.mappings.insert(from);
      heap_.live_bytes += to - from;
    }
  }
}

}  // namespace kreel::analyzer
