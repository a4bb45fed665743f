#include "analyzer/query/rows/row_table.h"

#include <algorithm>

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

void skip_unneeded_chunks(Replay& replay, std::optional<std::vector<Cpu>> cpus) {
  ReadOptions& options = replay.read_options();
  // The replay fills in the types when it starts.
  options.wants_chunk = [&types = options.types, cpus = std::move(cpus)](const ChunkSummary& chunk) {
    const auto has_type = [&](const TypeCount& entry) {
      return raw(entry.type) < types.size() && types[raw(entry.type)];
    };
    const auto has_cpu = [&](const CpuRun& run) { return std::ranges::binary_search(*cpus, run.cpu); };
    return std::ranges::any_of(chunk.types, has_type) && (!cpus || std::ranges::any_of(chunk.runs, has_cpu));
  };
}

TimeRange limited_range(const Replay& replay, const RowLimits& limits) {
  const TimeRange selected = replay.selection().range;
  const Time begin = std::max(selected.begin, limits.first);
  return {begin, std::max(begin, std::min(selected.end, limits.last + Duration{1}))};
}

Cell time_cell(const Replay& replay, Time time) { return Cell::integer((time - replay.origin()).count()); }

}  // namespace kreel::analyzer
