#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace kreel::recorder {

// One group's counters at one moment, by name.
class CounterValues {
 public:
  // Adds to the counter, so that two things of one name make one. Keeps within the format's bounds.
  void add(std::string_view name, uint64_t value);

  const std::map<std::string, int64_t, std::less<>>& by_name() const { return values_; }

 private:
  std::map<std::string, int64_t, std::less<>> values_;
};

// A name's ending tells readers what it holds; see docs/guides/counters.md.
struct CounterSource {
  std::string group;
  // Adds nothing for what it cannot read. It may block.
  std::function<void(CounterValues&)> read;
};

// A word of /proc as a number; 0 if it is none.
uint64_t proc_number(std::string_view word);
uint64_t ticks_to_ns(uint64_t clock_ticks);

}  // namespace kreel::recorder
