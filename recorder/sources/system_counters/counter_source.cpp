#include "recorder/sources/system_counters/counter_source.h"

#include <unistd.h>

#include <algorithm>

#include "format/base/strings.h"
#include "format/model/counter_notes.h"

namespace kreel::recorder {

void CounterValues::add(std::string_view name, uint64_t value) {
  const bool fits = values_.size() < counter_notes::kPerGroup && name.size() <= counter_notes::kLongestName;
  if (!fits && !values_.contains(name)) {
    name = counter_notes::kOmitted;
    value = 1;
  }
  int64_t& sum = values_[std::string(name)];
  sum += static_cast<int64_t>(std::min(value, static_cast<uint64_t>(INT64_MAX - sum)));
}

uint64_t proc_number(std::string_view word) { return to_integer<uint64_t>(word).value_or(0); }

uint64_t ticks_to_ns(uint64_t clock_ticks) {
  return clock_ticks * (1'000'000'000 / static_cast<uint64_t>(sysconf(_SC_CLK_TCK)));
}

}  // namespace kreel::recorder
