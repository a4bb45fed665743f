#pragma once

#include <optional>
#include <string>

#include "format/file/write/trace_writer.h"

namespace kreel::recorder {

struct MemoryRequest {
  std::optional<uint64_t> budget;    // --max-memory
  std::optional<size_t> ring_bytes;  // -m, as a power of two
  size_t online_cpus = 1;
  size_t offline_cpus = 0;
  size_t fixed = 0;               // bytes for kernel symbols and extensions
  bool keeps_history = false;     // --flight
  std::optional<size_t> threads;  // --threads
  bool keeps_mappings = false;    // needed to resolve addresses
};

// How the memory budget is divided. Each part stays within its own limit, so the total does too.
struct MemoryPlan {
  uint64_t budget = 0;
  size_t ring_bytes = 0;  // for each online CPU
  size_t side_band_bytes = 0;
  size_t process_bytes = 0;
  size_t frame_bytes = 0;  // frames that wait for the output, or the flight recorder's history
  WriterOptions writer;    // with a lane for each thread that drains

  // A CPU that is offline at the start still gets ring buffers, in case it comes online, but smaller ones.
  static size_t when_offline(size_t ring_bytes);
  uint64_t total(const MemoryRequest& request) const;
  std::string describe(const MemoryRequest& request) const;
};

// The default budget is 64 MiB, or more if the CPUs or -m need it. If a given budget is too small, throws a
// UsageError that names a sufficient one.
MemoryPlan plan_memory(const MemoryRequest& request);

}  // namespace kreel::recorder
