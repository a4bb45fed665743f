// What a field can reveal, judged by its event's format. Text and bytes are private unless known not to be.
#pragma once

#include <vector>

#include "format/model/event_type.h"

namespace kreel::analyzer {

enum class FieldRole : uint8_t {
  // Integers, and arrays of them.
  number,       // too narrow for an address, or kreel's own
  wide_number,  // by its name a time or a count, unless it looks like a kernel address
  large_word,   // by its name an amount or flags, in a type that could hold an address: one if it is as large
  word,         // any other as wide: an address if it looks like one
  pointer,
  network_number,  // an IP address, or part of one
  port,            // of TCP or UDP
  raw_numbers,     // memory that a probe fetched
  // Text.
  task_name,
  kernel_name,  // chosen by the kernel, and needed by analyses: a slab cache, an interrupt handler
  counter_name,
  kernel_message,
  text,
  // Bytes.
  network_bytes,   // an IP or hardware address
  socket_address,  // a struct sockaddr
  cpu_mask,
  raw_bytes,
  stack_copy,  // a user stack and the registers to unwind it with
};

// One for each field of the type. `pointer_size` is the recorded machine's.
std::vector<FieldRole> field_roles(const EventType& type, uint8_t pointer_size);

}  // namespace kreel::analyzer
