#pragma once

#include "format/base/limits.h"
#include "format/file/write/staged_events.h"
#include "recorder/sources/drain/sample_reader.h"
#include "recorder/sources/events/event_cost.h"

namespace kreel::recorder {

// Moves samples from ring buffers into one of the writer's lanes, on one thread at a time. This is the
// recorder's hot path. Direct-mapped caches hold the recently seen tasks, stacks and pointers, so a sample
// that hits in all of them takes no lock and touches no shared table.
class alignas(128) SampleLane {
 public:
  using OtherRecord = std::function<void(const perf_event_header&, ByteSpan)>;

  SampleLane(SampleReader& reader, TraceWriter& writer, size_t number);

  // Call this before reading, whenever the writer or the process table may have changed. The pass
  // leaves samples that are later than `until` in their ring buffers.
  void begin_pass(Time until);
  // Reads until the ring buffer has no more for this pass, or the lane is full. Sets `last` to the latest
  // sample's time, and adds to `costs`. Returns the same as Ring::read.
  bool read(CpuRings& rings, Time& last, EventCosts& costs, const OtherRecord& on_other);
  bool is_full() const { return staged_.memory() >= room_; }
  uint64_t samples() const { return samples_; }

 private:
  struct TaskMemo {
    uint64_t pass = 0;
    Pid pid{};
    Tid tid{};
    Tid host_tid{};  // for a sample without a tid
    SampleReader::KnownTask task;
  };
  // Keyed by 96 bits of a hash of the call chain.
  struct StackMemo {
    uint64_t low = 0;
    uint32_t high = 0;
    StackRef stack = StackRef::none;
  };

  template <typename Ask>
  auto with_lock(Ask ask);
  bool add(const perf_event_header& header, ByteSpan record, Cpu cpu, Time& last, EventCosts& costs);
  const SampleType* find_type(uint64_t id);
  const SampleReader::KnownTask& find_task(const Sample& sample);
  StackRef find_stack(const Sample& sample, uint64_t space);
  void add_caller(Sample& sample, uint64_t return_address);
  void describe(Pointee pointee, uint64_t address);

  SampleReader& reader_;
  TraceWriter& writer_;
  StagedEvents& staged_;
  const Pid own_pid_;
  size_t room_ = 0;
  uint64_t samples_ = 0;
  uint64_t pass_ = 0;
  Time until_{};
  uint32_t segment_ = 0;
  StackCopier copier_;
  std::vector<uint64_t> completed_;  // the call chain that add_caller made
  std::array<std::string_view, limits::kSlotsPerType> strings_;

  std::array<std::pair<uint64_t, const SampleType*>, 256> types_{};
  std::array<TaskMemo, 512> tasks_;                             // valid for one pass
  std::array<StackMemo, 8192> stacks_;                          // valid for one segment
  std::array<std::pair<uint64_t, Pointee>, 1024> described_{};  // valid for one segment
};

}  // namespace kreel::recorder
