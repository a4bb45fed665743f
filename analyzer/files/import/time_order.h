// Sorts records by time. perf copies one ring buffer after another, so they arrive in overlapping runs.
#pragma once

#include <functional>

#include "analyzer/files/import/perf_record.h"
#include "format/base/file.h"
#include "format/base/time.h"

namespace kreel::analyzer::perf_data {

// Records that do not fit in memory are spilled to a temporary file. The sort is stable.
class TimeOrder {
 public:
  using Sink = std::function<void(Time, const PerfRecord&)>;

  TimeOrder(size_t max_memory, Sink sink) : max_memory_(max_memory), sink_(std::move(sink)) {}

  void add(Time time, const PerfRecord& record);
  // Promises that no future record is earlier than `time`, so records up to then may go to the sink.
  void advance(Time time);
  void finish() { release(kEndOfTime); }

 private:
  // Comes before each body, in memory and in the file.
  struct RecordHeader {
    Time time;
    uint16_t kind;
    uint16_t misc;
    uint32_t size;
  };
  struct Entry {
    Time time;
    size_t offset;  // in held_
  };
  struct SpilledRun {
    uint64_t offset = 0;  // of its next RecordHeader
    uint64_t end = 0;
    RecordHeader next{};
    Bytes buffer;
    uint64_t buffer_offset = 0;
  };

  ByteSpan stored(const Entry& entry) const;
  void deliver(ByteSpan stored) const;
  void sort();
  void spill();
  ByteSpan read(SpilledRun& run, size_t size) const;
  void release_spilled(Time until);
  void release(Time until);

  size_t max_memory_;
  Sink sink_;
  Bytes held_;
  Bytes spare_held_;
  std::vector<Entry> entries_;
  std::vector<Entry> spare_entries_;
  std::vector<size_t> run_starts_;  // in entries_, of each run but the first
  size_t kept_bytes_ = 0;           // the size of held_ after the last release()

  UniqueFd file_;
  uint64_t file_size_ = 0;
  std::vector<SpilledRun> spilled_;  // a heap, with the earliest in front
};

}  // namespace kreel::analyzer::perf_data
