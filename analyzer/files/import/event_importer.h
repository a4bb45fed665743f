// Writes records, which come in time order, as the events and notes of a trace.
#pragma once

#include "analyzer/files/import/imported_types.h"
#include "analyzer/files/import/stack_importer.h"
#include "format/system/process/process_table.h"

namespace kreel::analyzer::perf_data {

class EventImporter {
 public:
  EventImporter(const PerfHeader& header, std::span<const ImportedEvent> events, TraceWriter& writer);

  // Pass only records that the Survey could parse.
  void add_sample(Time time, const PerfRecord& record);
  void add_task_record(Time time, const PerfRecord& record);
  void forget_before(Time time) { processes_.forget_before(time); }

  uint64_t samples() const { return samples_; }
  // How many tasks and mappings were left out for lack of memory since the last call.
  uint64_t take_missed_names() { return processes_.take_missed(); }

 private:
  struct Plan {
    const ImportedEvent* imported = nullptr;
    bool has_stack = false;
    bool has_raw_field = false;
    std::optional<StackCopyFields> stack_copy;
  };

  const Task& find_task(Time time, const Sample& sample);
  void add_group(Time time, const Sample& sample, uint16_t mode);
  void add_event(Time time, const Sample& sample, uint16_t mode, uint32_t event, uint64_t period);

  const PerfHeader& header_;
  TraceWriter& writer_;
  std::vector<Plan> plans_;  // in the order of EventTable::all
  ProcessTable processes_;
  StackImporter stacks_;
  absl::flat_hash_map<std::pair<uint64_t, Tid>, uint64_t> counter_values_;
  std::vector<uint64_t> values_;
  std::vector<std::string_view> strings_;
  const bool in_pid_namespace_;
  const Task idle_{Pid{0}, Tid::idle, {}, Comm("swapper")};
  const Task outsider_;
  uint64_t samples_ = 0;
};

}  // namespace kreel::analyzer::perf_data
