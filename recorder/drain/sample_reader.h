#pragma once

#include <absl/container/flat_hash_map.h>

#include "format/process/process_table.h"
#include "format/write/trace_writer.h"
#include "recorder/events/event_set.h"
#include "recorder/user_symbols/stack_copier.h"

namespace kreel {

// Turns the kernel's sample records into the writer's events. This is the recorder's hot path.
class SampleReader {
 public:
  SampleReader(std::span<const PlannedEvent> events, ProcessTable& processes, SymbolSource& symbols,
               TraceWriter& writer);

  // Replaces the ids of a CPU's events. The previous ones stay known, as its ring may still hold some.
  void set_ids(size_t slot, const std::vector<SampleId>& ids);
  std::optional<TypeId> type_of(uint64_t id) const;

  // Returns the sample's time.
  Time read(const perf_event_header& header, ByteSpan record, Cpu cpu);

  uint64_t samples() const { return samples_; }

  struct Trigger {
    Time time;
    const EventType* type;
  };
  // The first sample since the last call that asks for a snapshot.
  std::optional<Trigger> take_trigger() { return std::exchange(trigger_, std::nullopt); }

 private:
  struct Type {
    const PlannedEvent* plan;
    std::optional<RecordDecoder> decoder;
    std::optional<StackCopyFields> stack_copy;
  };
  struct Sample;

  static Sample parse(const PlannedEvent& plan, const uint64_t* words);
  const Task& find_task(const Sample& sample);
  StackRef intern_stack(const Sample& sample, const Task& task, uint16_t mode);
  StackRef copy_stack(const Sample& sample, const Task& task, const StackCopyFields& fields);
  void test_triggers(const PlannedEvent& plan, const NewEvent& event);

  ProcessTable& processes_;
  SymbolSource& symbols_;
  TraceWriter& writer_;
  const Pid own_pid_;
  const bool in_pid_namespace_;
  std::vector<Type> types_;
  absl::flat_hash_map<uint64_t, const Type*> types_by_id_;
  std::vector<std::array<std::vector<SampleId>, 2>> recent_ids_;  // for each slot, the newer last
  std::vector<uint64_t> values_;
  std::vector<std::string_view> strings_;
  StackCopier copier_;
  const Task idle_{Pid{0}, Tid::idle, {}, Comm("swapper")};
  const Task outsider_;
  uint64_t samples_ = 0;
  std::optional<Trigger> trigger_;
};

// When any other kind of record was written.
Time record_time(ByteSpan record);

}  // namespace kreel
