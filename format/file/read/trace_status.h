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
  bool costs_events = false;  // then a gap covers [first_time, last_time]
  Time first_time{};
  Time last_time{};
  uint64_t samples = 0;  // known to be unreadable
};

struct TraceStatus {
  // The time that the trace holds. `begin` is after TraceInfo::start if a ring dropped the oldest segments.
  // In a pipe, `end` and `complete` are known only once it has been read.
  Time begin{};
  Time end{};
  bool complete = false;         // the writer ended it
  bool end_unknown = false;      // a pipe that was not read to its end
  bool reads_as_stream = false;  // by watermarks, so late events come out of order

  // Of the chunks that were read, whole.
  std::vector<uint64_t> type_counts;  // by TypeId
  uint64_t late = 0;
  uint64_t bytes_read = 0;

  std::vector<Damage> damage;  // the first kListedDamage
  uint64_t damage_count = 0;
  uint64_t damaged_samples = 0;

  static constexpr size_t kListedDamage = 1000;
};

}  // namespace kreel
