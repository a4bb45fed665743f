#include "format/model/chunk_summary.h"

#include "format/model/trace_info.h"

namespace kreel {

uint64_t ChunkSummary::samples(const TraceInfo& info) const {
  uint64_t total = 0;
  for (const auto& [type, count] : types) total += info.type(type).is_sample() ? count : 0;
  return total;
}

}  // namespace kreel
