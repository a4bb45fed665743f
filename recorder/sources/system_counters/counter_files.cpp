#include "recorder/sources/system_counters/counter_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {

void add_if_listed(std::string_view line, std::span<const KeyedCounter> listed, CounterValues& values) {
  const auto found = std::ranges::find(listed, take_word(line), &KeyedCounter::key);
  if (found != listed.end()) values.add(found->name, proc_number(take_word(line)) * found->scale);
}

void add_listed(const std::string& file, std::span<const KeyedCounter> listed, CounterValues& values) {
  for_each_line(file, [&](std::string_view line) { add_if_listed(line, listed, values); });
}

// "some avg10=0.00 avg60=0.02 avg300=0.04 total=7959464", in microseconds.
void add_pressure(const std::string& file, std::string_view prefix, CounterValues& values) {
  for_each_line(file, [&](std::string_view line) {
    const uint64_t total = proc_number(line.substr(line.rfind('=') + 1));
    values.add(fmt::format("{}.{}_ns", prefix, take_word(line)), total * 1000);
  });
}

void add_from_table(const std::string& file, std::span<const KeyedCounter> listed, CounterValues& values) {
  std::string header;
  for_each_line(file, [&](std::string_view line) {
    if (header.empty()) {
      header = line;
      return;
    }
    std::string_view names = header;
    const std::string_view prefix = take_word(names);
    take_word(line);
    for (std::string_view name; !(name = take_word(names)).empty();) {
      const std::string_view value = take_word(line);
      for (const KeyedCounter& counter : listed) {
        if (counter.key.size() == prefix.size() + name.size() && counter.key.ends_with(name) &&
            counter.key.starts_with(prefix))
          values.add(counter.name, proc_number(value));
      }
    }
    header.clear();
  });
}

}  // namespace kreel::recorder
