#include "format/file/frames/summary_table.h"

namespace kreel {
namespace {

auto build_counts(flatbuffers::FlatBufferBuilder& builder, const std::vector<TypeCount>& counts) {
  std::vector<fb::TypeCount> stored;
  for (const TypeCount& entry : counts) stored.emplace_back(entry.count, raw(entry.type));
  return builder.CreateVectorOfStructs(stored);
}

std::vector<TypeCount> read_counts(TableReader& reader,
                                   const flatbuffers::Vector<const fb::TypeCount*>* stored,
                                   size_t type_count) {
  std::vector<TypeCount> counts;
  for (const fb::TypeCount* entry : reader.list(stored)) {
    if (entry->type() >= type_count || entry->count() > Gap::kMostLost)
      throw FormatError("an event count is invalid");
    counts.push_back({TypeId{entry->type()}, entry->count()});
  }
  return counts;
}

Gap read_gap(TableReader& reader, const fb::Gap& stored, size_t type_count) {
  // An unknown reason comes from a newer kreel. The safe assumption is that events were lost.
  const bool known = raw(stored.reason()) <= raw(kLastGapReason);
  Gap gap{.begin = checked_time(stored.begin()),
          .end = checked_time(stored.end()),
          .cpu = checked_cpu_or_none(stored.cpu()),
          .reason = known ? static_cast<GapReason>(stored.reason()) : GapReason::lost,
          .lost = stored.lost(),
          .types = read_counts(reader, stored.types(), type_count),
          .affected = stored.affected(),
          .thresholds = {checked_time(stored.shortest_sleep_ns()).time_since_epoch(),
                         checked_time(stored.shortest_wait_ns()).time_since_epoch()}};
  if (gap.end < gap.begin || std::max(gap.lost, gap.affected) > Gap::kMostLost)
    throw FormatError("a gap is invalid");
  return gap;
}

}  // namespace

flatbuffers::Offset<fb::Summary> build_summary(flatbuffers::FlatBufferBuilder& builder,
                                               const ChunkSummary& summary) {
  std::vector<fb::Run> runs;
  for (const CpuRun& run : summary.runs) runs.emplace_back(run.busy.count(), raw(run.cpu), run.count);
  const auto gaps = build_list(builder, summary.gaps, [&](const Gap& gap) {
    return fb::CreateGap(builder, to_ns(gap.begin), to_ns(gap.end), raw(gap.cpu),
                         static_cast<fb::GapReason>(gap.reason), gap.lost, build_counts(builder, gap.types),
                         gap.affected, gap.thresholds.sleep.count(), gap.thresholds.wait.count());
  });
  return fb::CreateSummary(builder, builder.CreateVectorOfStructs(runs), build_counts(builder, summary.types),
                           gaps, summary.late);
}

ChunkSummary read_summary(TableReader& reader, const fb::Summary* stored, size_t type_count) {
  if (stored == nullptr) return {};
  ChunkSummary summary{.types = read_counts(reader, stored->types(), type_count), .late = stored->late()};
  for (const fb::Gap* gap : reader.list(stored->gaps()))
    summary.gaps.push_back(read_gap(reader, *gap, type_count));

  uint64_t by_cpu = 0;
  for (const fb::Run* run : reader.list(stored->runs())) {
    const Cpu cpu = checked_cpu_or_none(run->cpu());
    if (!summary.runs.empty() && cpu <= summary.runs.back().cpu)
      throw FormatError("a chunk's CPUs are out of order");
    summary.runs.push_back({cpu, run->count(), checked_time(run->busy_ns()).time_since_epoch()});
    by_cpu += run->count();
  }
  uint64_t by_type = 0;
  for (const TypeCount& entry : summary.types) {
    if (entry.count == 0 || (by_type > 0 && entry.type <= (&entry - 1)->type)) {
      throw FormatError("a chunk's event types are out of order");
    }
    by_type += entry.count;
  }
  if (by_cpu != by_type) throw FormatError("a chunk's event counts disagree");
  if (by_cpu > limits::kChunkEvents) throw past_limit(limits::kChunkEvents, "events in a chunk");
  return summary;
}

}  // namespace kreel
