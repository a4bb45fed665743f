#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "format/base/time.h"

namespace kreel::recorder {

// One group's counters at one moment, by name.
class CounterValues {
 public:
  // Values with the same name are summed. A name beyond the format's limits is only counted as omitted.
  void add(std::string_view name, uint64_t value);

  const std::map<std::string, int64_t, std::less<>>& by_name() const { return values_; }

 private:
  std::map<std::string, int64_t, std::less<>> values_;
};

struct CounterSample {
  std::string group;
  Time time{};  // when the read returned
  CounterValues values;
};

// The suffix of a counter's name gives its unit and kind; see docs/guides/counters.md.
struct CounterSource {
  std::string group;
  // Adds nothing for what it cannot read. It may block.
  std::function<void(CounterValues&)> read;
  // Set in place of the two above by a source whose groups come and go. A group without values has gone.
  // Unless `all` is set, it may leave groups for a later call, and it must limit its own cost.
  std::function<std::vector<CounterSample>(bool all)> read_groups;
};

// Parses a number from /proc, or gives 0 if the word is not a number.
uint64_t proc_number(std::string_view word);
uint64_t ticks_to_ns(uint64_t clock_ticks);

}  // namespace kreel::recorder
