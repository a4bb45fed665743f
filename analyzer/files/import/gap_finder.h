// Works out from the records, in the order of the file, when events may be missing.
#pragma once

#include <map>

#include "analyzer/files/import/record_parser.h"
#include "format/model/gap.h"

namespace kreel::analyzer::perf_data {

// In the gaps that this finds, a TypeId is an index into EventTable::all.
class GapFinder {
 public:
  explicit GapFinder(const EventTable& events) : events_(events) {}

  // Takes LOST, LOST_SAMPLES, THROTTLE and UNTHROTTLE. Throws FormatError.
  void read(const PerfRecord& record, const Stamp& stamp);
  // Call with every record that the kernel wrote, after read().
  void saw(const Stamp& stamp, bool is_sample);
  void saw_unreadable();
  void end_round();

  // Every event before this time is in the file, even if perf was killed while it copied the ring buffers.
  Time complete_up_to(size_t cpus) const;
  // Adds gaps at the start and the end, where perf was enabling or disabling the CPUs one by one.
  void add_edges(TimeRange span, bool rings_were_overwritten);
  // Returns the gaps, clipped to `span` and sorted by start time.
  std::vector<Gap> finish(TimeRange span, bool follows_threads);

 private:
  struct RingBuffer {
    Time last{};
    std::optional<Time> first_sample;
    Time last_sample{};
  };
  struct Losses {
    uint64_t reported = 0;  // by the kernel, as they happened
    uint64_t total = 0;     // by perf, at the end
  };

  Time last_on(Cpu cpu) const { return raw(cpu) < rings_.size() ? rings_[raw(cpu)].last : Time{}; }
  Cpu cpu_of(uint64_t id) const;
  void add(Gap gap);
  void add_final_losses();

  const EventTable& events_;
  std::vector<Gap> gaps_;
  std::vector<RingBuffer> rings_;  // by CPU
  std::map<Cpu, Losses> losses_;
  std::map<uint64_t, Gap> throttled_;  // by id
  std::optional<Gap> unreadable_;      // until the next record gives it an end
  Time previous_{};
  Time latest_{};
  Time latest_of_last_round_{};
  Time complete_{};
};

}  // namespace kreel::analyzer::perf_data
