// Pairs allocations with frees as they are replayed. Private to this folder.
#pragma once

#include <deque>

#include "analyzer/models/heap/heap.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class HeapPairing {
 public:
  // Subscribes to the replay. `events` must outlive this object.
  HeapPairing(Replay& replay, const MemoryEvents& events);
  HeapPairing(const HeapPairing&) = delete;
  HeapPairing& operator=(const HeapPairing&) = delete;

  const Heap& heap() const { return heap_; }
  // Called once for each selected allocation.
  std::function<void(const LiveObject&)> on_object;

 private:
  // A call of a user-space allocator that has not returned.
  struct Call {
    Time begin{};
    uint64_t size = 0;
    uint64_t old_address = 0;
    // When realloc's old object was allocated. It stays live until the call's return, which may be missing.
    std::optional<Time> old_birth;
    uint64_t old_size = 0;
    std::optional<Enlargement> enlargement;  // of the old object, if this call makes it larger
    uint64_t frame = 0;
    StackId stack{};  // of an outer call
    bool is_ignored = false;
  };
  // An OuterCall that has no object yet.
  struct PendingCall {
    const OuterCall* probe = nullptr;
    Time begin{};
    StackId stack{};
    uint64_t frame = 0, size = 0, place = 0;
  };
  struct Thread {
    std::optional<PendingCall> outer, sbrk;
    uint64_t last_object = 0;  // the address of its latest allocation
  };

  struct Allocator {
    const AllocEvent& event;
    uint32_t index = 0;
    std::vector<uint32_t> by_stack;  // a SiteId plus one, by StackId
    absl::flat_hash_map<StackId, SiteId> by_kept_stack;
    absl::flat_hash_map<uint64_t, SiteId> by_call_site;
    absl::flat_hash_map<std::pair<SiteId, uint32_t>, SiteId> by_weight;
    absl::flat_hash_map<Tid, Call> calls;
  };

  void prefetch(std::span<const Event> events) const;
  void on_alloc(Allocator& allocator, const Event& event);
  void on_free(const FreeEvent& free, const Event& event);
  void on_bulk_free(const FreeEvent& free, const Event& event);
  void on_gap(const Gap& gap);
  void on_exit(const Event& event);

  void end_burst(const Gap& gap);

  // The calls of a program's allocator; see program_calls.cpp.
  void on_outer_call(const OuterCall& probe, const Event& event);
  void on_entry(Allocator& allocator, const Event& event);
  void on_return(Allocator& allocator, const Event& event);
  void on_result(Allocator& allocator, const Event& event);
  void on_break(Allocator& allocator, const Event& event);
  void on_process_free(uint64_t address, const Event& event);
  std::optional<PendingCall> take_outer_call(Tid tid, uint64_t frame);
  bool is_inside_allocator(Tid tid, uint64_t frame) const;
  void add_to_process(Allocator& allocator, const Event& event, uint64_t address, const Call& call);
  void unmap(ProcessHeap& process, uint64_t address, uint64_t size, Time time);
  ProcessHeap& process_of(const Event& event);

  LiveObjects& objects_of(MemoryKind kind, const Event& event);
  LiveObject make_object(Allocator& allocator, const Event& event, uint64_t size,
                         StackId stack = StackId::none);
  bool is_being_resized(uint64_t address, const LiveObject& object) const;
  void add(LiveObjects& objects, uint64_t address, const LiveObject& object, Time call_begin);
  bool is_same_allocation(const LiveObject& old, const LiveObject& fresh) const;
  Site* release(LiveObjects& objects, uint64_t address, Time time);
  void count_free(const LiveObject& object, Time time);
  void retire(Pid pid);

  SiteId find_site(Allocator& allocator, const Event& event);
  SiteId weighted_site(Allocator& allocator, SiteId site, uint64_t weight);
  uint64_t vmalloc_scale(const AllocEvent& alloc, const Event& event) const;
  uint64_t whole_pages(uint64_t bytes) const;
  SiteId site_of_stack(Allocator& allocator, StackId stack);
  SiteId site_of_caller(Allocator& allocator, const Event& event);
  OwnerId find_owner(const Task& task);

  Replay& replay_;
  const MemoryEvents& events_;
  const uint64_t page_size_ = page_size_of(replay_.info());
  Heap heap_;
  std::deque<Allocator> allocators_;
  absl::flat_hash_map<Tid, Thread> threads_;
  std::vector<const MemoryEvent*> slab_events_;  // by TypeId; null for the others
  std::deque<Pid> exited_;                       // exited processes that are not yet retired

  struct RecentOwner {
    LeakOwner owner;
    OwnerId id = OwnerId::unselected;
  };
  std::array<RecentOwner, 4096> recent_owners_;
  absl::flat_hash_map<Task, OwnerId> owner_ids_;  // the keys have only a pid and a name
};

}  // namespace kreel::analyzer
