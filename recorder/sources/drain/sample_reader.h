#pragma once

#include <absl/container/flat_hash_map.h>

#include <mutex>

#include "format/file/write/trace_writer.h"
#include "format/system/process/process_table.h"
#include "recorder/sources/drain/sample.h"
#include "recorder/sources/events/event_set.h"
#include "recorder/sources/extension.h"
#include "recorder/sources/user_symbols/stack_copier.h"

namespace kreel::recorder {

// Resolves a sample's event id, task and stack. Each SampleLane caches the results, so calls are rare.
class SampleReader {
 public:
  // `on_task` is called at least once in each round for every task that has samples in it.
  SampleReader(std::span<const PlannedEvent> events, ProcessTable& processes, SymbolSource& symbols,
               TraceWriter& writer, TaskListener on_task);

  // Replaces the ids of a CPU's events. The previous ids stay known, as unread samples may still have them.
  void set_ids(size_t slot, const std::vector<SampleId>& ids);
  // Null if the id is not known.
  const SampleType* type_of(uint64_t id) const;

  struct Trigger {
    Time time;
    const EventType* type;
  };
  // The earliest sample since the last call that triggers a snapshot.
  std::optional<Trigger> take_trigger() { return std::exchange(trigger_, std::nullopt); }

  // A lane holds this for the calls below, and for its own calls on the writer.
  std::mutex& mutex() { return mutex_; }

  struct KnownTask {
    TaskRef number{};
    Tid tid{};
    uint64_t space = 0;  // identifies the address space, as part of a stack's cache key
    TimeRange when;      // the period in which the other fields are valid
  };
  KnownTask intern_task(const Sample& sample);
  StackRef intern_stack(const Sample& sample);
  // Also fills in the event's `fields`, with views into `copier` and the sample.
  StackRef copy_stack(const Sample& sample, const StackCopyFields& fields, StackCopier& copier,
                      uint64_t* values, std::string_view* strings);
  void test_triggers(const PlannedEvent& plan, const Sample& sample, const Record& record, Cpu cpu);

 private:
  const Task& find_task(const Sample& sample);

  ProcessTable& processes_;
  SymbolSource& symbols_;
  TraceWriter& writer_;
  const TaskListener on_task_;
  const Pid own_pid_;
  const bool in_pid_namespace_;
  std::vector<SampleType> types_;
  absl::flat_hash_map<uint64_t, const SampleType*> types_by_id_;
  std::vector<std::array<std::vector<SampleId>, 2>> recent_ids_;  // for each slot, the newer last
  const Task idle_{Pid{0}, Tid::idle, {}, Comm("swapper")};
  const Task outsider_;
  std::optional<Trigger> trigger_;
  std::mutex mutex_;
};

// The timestamp of a record that is not a sample.
Time record_time(ByteSpan record);

}  // namespace kreel::recorder
