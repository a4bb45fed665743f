// Parses the kernel's records. The layout of each depends on the event that it belongs to.
#pragma once

#include <optional>

#include "analyzer/files/import/event_table.h"
#include "format/base/time.h"

namespace kreel::analyzer::perf_data {

// Where and when a record was written.
struct Stamp {
  uint32_t event = 0;  // a position in EventTable::all
  Pid pid = Pid::unknown;
  Tid tid = Tid::unknown;
  std::optional<Time> time;  // 0 in synthesized records, such as those of tasks older than the recording
  Cpu cpu = Cpu::none;
};

// Fields that the event did not request are zero or empty.
struct Sample : Stamp {
  uint64_t ip = 0;
  uint64_t address = 0;
  uint64_t period = 0;
  ByteSpan group_values;  // for each counter of the group: its value, its id, and perhaps its losses
  ByteSpan chain;         // 64-bit addresses and markers
  ByteSpan raw;
  uint64_t branches = 0;
  uint64_t register_abi = 0;
  ByteSpan registers;
  ByteSpan stack;

  // The thread that a tracepoint names, in the initial pid namespace.
  Tid common_pid() const { return raw.size() >= 8 ? load<Tid>(&raw[4]) : Tid::unknown; }
};

// These throw FormatError for a record that breaks its event's layout.
Sample parse_sample(const EventTable& events, ByteSpan body);
Stamp parse_stamp(const EventTable& events, ByteSpan body);  // for records other than samples

}  // namespace kreel::analyzer::perf_data
