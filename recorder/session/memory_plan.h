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
  size_t fixed = 0;               // kernel symbols and extensions
  bool keeps_history = false;     // --flight
  std::optional<size_t> threads;  // --threads
  bool keeps_mappings = false;    // as stacks need
};

// How the budget is shared out. Every part has a bound of its own, so their sum is one too.
struct MemoryPlan {
  uint64_t budget = 0;
  size_t ring_bytes = 0;  // for each online CPU
  size_t side_band_bytes = 0;
  size_t process_bytes = 0;
  size_t frame_bytes = 0;  // frames that wait for the output, or the flight recorder's history
  WriterOptions writer;    // with a lane for each thread that drains

  // A CPU that is offline at the start gets smaller rings, in case it comes online.
  static size_t when_offline(size_t ring_bytes);
  uint64_t total(const MemoryRequest& request) const;
  std::string describe(const MemoryRequest& request) const;
};

// Without a budget it is 64M, or as much more as the CPUs or -m need. Throws a UsageError that names a
// budget that would do.
MemoryPlan plan_memory(const MemoryRequest& request);

}  // namespace kreel::recorder
