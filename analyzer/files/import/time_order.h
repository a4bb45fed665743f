// Puts records into time order. perf writes one ring after another, so they come as runs that overlap.
#pragma once

#include <functional>

#include "analyzer/files/import/perf_record.h"
#include "format/base/file.h"
#include "format/base/time.h"

namespace kreel::analyzer::perf_data {

// What does not fit in memory waits, sorted, in a temporary file. Records of one time keep their order.
class TimeOrder {
 public:
  using Sink = std::function<void(Time, const PerfRecord&)>;

  TimeOrder(size_t max_memory, Sink sink) : max_memory_(max_memory), sink_(std::move(sink)) {}

  void add(Time time, const PerfRecord& record);
  // States that no later record is earlier than `time`. What is due may go to the sink.
  void advance(Time time);
  void finish() { release(kEndOfTime); }

 private:
  // Comes before each body, in memory and in the file.
  struct Label {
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
    uint64_t offset = 0;  // of its next label
    uint64_t end = 0;
    Label next{};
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
  size_t kept_bytes_ = 0;           // what the last release left

  UniqueFd file_;
  uint64_t file_size_ = 0;
  std::vector<SpilledRun> spilled_;  // a heap, with the earliest in front
};

}  // namespace kreel::analyzer::perf_data
