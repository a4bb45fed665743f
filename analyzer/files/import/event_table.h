// The events that perf opened, and the ids by which records name them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "analyzer/files/import/perf_record.h"
#include "format/base/ids.h"

namespace kreel::analyzer::perf_data {

struct PerfEvent {
  static constexpr size_t kLongestName = 256;

  perf_event_attr attr{};  // fields that the file lacks are zero; unknown ones are dropped
  std::string name;        // as perf shows it; may be empty
  uint64_t samples = 0;

  // From the ID_INDEX record, which perf before 6.0 does not always write.
  bool is_indexed = false;
  std::vector<Cpu> cpus;  // with repeats; empty if it followed its threads to any CPU
  std::vector<Tid> tids;  // with repeats; empty if it was opened for every task

  bool has(uint64_t sample_field) const { return (attr.sample_type & sample_field) != 0; }
  // A dummy event only carries the records of tasks and mappings.
  bool is_dummy() const { return attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_DUMMY; }
};

// One file descriptor of an event. perf opens one for each CPU or thread.
struct Instance {
  uint32_t event = 0;  // a position in EventTable::all
  Cpu cpu = Cpu::none;
  bool is_indexed = false;
};

class EventTable {
 public:
  // `ids` are 64-bit numbers. Throws Error if the event is unreadable, or there are too many events or ids.
  void add(ByteSpan attr, ByteSpan ids);
  // The body of a kIdIndex record.
  void read_index(ByteSpan body);
  // The body of a kEventUpdate record.
  void read_update(ByteSpan body);

  std::vector<PerfEvent>& all() { return events_; }
  const std::vector<PerfEvent>& all() const { return events_; }

  // Null for an unknown id.
  const Instance* find(uint64_t id) const {
    const auto found = instances_.find(id);
    return found != instances_.end() ? &found->second : nullptr;
  }

 private:
  std::vector<PerfEvent> events_;
  absl::flat_hash_map<uint64_t, Instance> instances_;
  uint64_t listed_ids_ = 0;
};

}  // namespace kreel::analyzer::perf_data
