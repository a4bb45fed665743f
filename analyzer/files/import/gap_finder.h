// Works out from the records, in the order of the file, when events may be missing.
#pragma once

#include <map>

#include "analyzer/files/import/record_parser.h"
#include "format/model/gap.h"

namespace kreel::analyzer::perf_data {

// The types of its gaps are positions in EventTable::all.
class GapFinder {
 public:
  explicit GapFinder(const EventTable& events) : events_(events) {}

  // Takes LOST, LOST_SAMPLES, THROTTLE and UNTHROTTLE. Throws FormatError.
  void read(const PerfRecord& record, const Stamp& stamp);
  // Each record of the kernel's comes here, after read().
  void saw(const Stamp& stamp, bool is_sample);
  void saw_unreadable();
  void end_round();

  // Everything before this time is in the file, even if perf was stopped while it copied the rings.
  Time surely_complete(size_t cpus) const;
  // When perf may still have been enabling, or already disabling, one CPU after another.
  void add_edges(TimeRange span, bool rings_were_overwritten);
  // Sorted by their beginnings, and within `span`.
  std::vector<Gap> finish(TimeRange span, bool follows_threads);

 private:
  struct Ring {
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

  const EventTable& events_;
  std::vector<Gap> gaps_;
  std::vector<Ring> rings_;  // by CPU
  std::map<Cpu, Losses> losses_;
  std::map<uint64_t, Gap> throttled_;  // by id
  std::optional<Gap> unreadable_;      // until the next record gives it an end
  Time previous_{};
  Time latest_{};
  Time latest_of_last_round_{};
  Time complete_{};
};

}  // namespace kreel::analyzer::perf_data
