// A real recording, written again with values that no kernel gives.
#pragma once

#include <functional>

#include "format/file/write/trace_writer.h"

namespace kreel::test {

struct DistortedEvent {
  const EventType& type;
  Cpu cpu;
  Task task;
  std::vector<uint64_t> numbers;  // by slot; a text's is its position in `texts`
  std::vector<std::string> texts;
  std::vector<Location> stack;  // innermost first
};

// Each may be empty.
struct Distortion {
  std::function<void(TraceInfo&)> of_info;
  // Gets the times of the trace, from its first to its last, and one of them.
  std::function<Time(TimeRange, Time)> of_time;
  std::function<void(DistortedEvent&)> of_event;
  // Before the end.
  std::function<void(TraceWriter&, Time end)> add;
};

void write_distorted(const std::string& source, const Distortion& distortion, const std::string& path);

}  // namespace kreel::test
