// Classifies fields by what they can reveal. Text and bytes count as private unless known to be safe.
#pragma once

#include <vector>

#include "format/model/event_type.h"

namespace kreel::analyzer {

enum class FieldRole : uint8_t {
  // Integers, and arrays of them.
  number,       // too narrow for an address, or written by kreel itself
  wide_number,  // named like a time or a count; hidden only if it looks like a kernel address
  large_word,   // named like an amount or flags, but could be an address; hidden if it is as large as one
  word,         // any other integer that could be an address; hidden if it looks like one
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

// Returns a role for each field of the type. `pointer_size` is that of the recorded machine, in bytes.
std::vector<FieldRole> field_roles(const EventType& type, uint8_t pointer_size);

}  // namespace kreel::analyzer
