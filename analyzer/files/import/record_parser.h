// Finds the event that a record of the kernel's belongs to, and by that the record's fields.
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
  std::optional<Time> time;  // 0 on what perf made up itself, such as the tasks that ran before it started
  Cpu cpu = Cpu::none;
};

// What an event does not ask for is zero or empty.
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
Stamp parse_stamp(const EventTable& events, ByteSpan body);  // of any other record

}  // namespace kreel::analyzer::perf_data
