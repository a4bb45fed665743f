// What reading has found out about a trace, besides its events.
#pragma once

#include <string>
#include <vector>

#include "format/base/time.h"

namespace kreel {

struct Damage {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string what;
  bool costs_events = false;  // if set, a gap covers [first_time, last_time]
  Time first_time{};
  Time last_time{};
  uint64_t samples = 0;  // how many samples are known to be unreadable
};

struct TraceStatus {
  // The period that the trace covers. `begin` is after TraceInfo::start if a ring file dropped its oldest
  // segments. For a pipe, `end` and `complete` are known only once it has been read.
  Time begin{};
  Time end{};
  bool complete = false;         // the trace has an end frame
  bool end_unknown = false;      // a pipe that was not read to its end
  bool reads_as_stream = false;  // ordered by watermarks, so late events come out of order

  // Totals of the chunks that were read, including their events outside the requested range.
  std::vector<uint64_t> type_counts;  // by TypeId
  uint64_t late = 0;
  uint64_t bytes_read = 0;

  std::vector<Damage> damage;  // the first kListedDamage
  uint64_t damage_count = 0;
  uint64_t damaged_samples = 0;

  static constexpr size_t kListedDamage = 1000;
};

}  // namespace kreel
