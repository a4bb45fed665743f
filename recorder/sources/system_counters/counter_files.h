// Formats that the files of /proc and of cgroups have in common.
#pragma once

#include <span>

#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

struct KeyedCounter {
  std::string_view key;
  std::string_view name;
  uint64_t scale = 1;
};

// For a line "KEY NUMBER", and for a file of such lines.
void add_if_listed(std::string_view line, std::span<const KeyedCounter> listed, CounterValues& values);
void add_listed(const std::string& file, std::span<const KeyedCounter> listed, CounterValues& values);
// For the files of /proc/net in which a line of names is followed by a line of their values. A key is the
// prefix of those lines and a name: "Tcp:RetransSegs".
void add_from_table(const std::string& file, std::span<const KeyedCounter> listed, CounterValues& values);
// Adds PREFIX.some_ns and PREFIX.full_ns from a file of pressure.
void add_pressure(const std::string& file, std::string_view prefix, CounterValues& values);

}  // namespace kreel::recorder
