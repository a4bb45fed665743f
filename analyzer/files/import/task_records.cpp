#include "analyzer/files/import/task_records.h"

#include <sys/mman.h>

#include <algorithm>
#include <climits>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/saturating.h"

namespace kreel::analyzer::perf_data {
namespace {

std::optional<MappedFile> parse_mapping(const PerfRecord& record, ByteReader& reader) {
  MappedFile file{.start = reader.word()};
  file.end = saturating_sum(file.start, reader.word());
  file.offset = reader.word();
  bool is_code = (record.misc & PERF_RECORD_MISC_MMAP_DATA) == 0;
  if (record.kind == PERF_RECORD_MMAP2) {
    const ByteSpan identity = reader.take_bytes(24);
    if ((record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      file.build_id = as_text(identity).substr(4, identity[0]);
    } else {
      file.device = load<uint64_t>(identity.data());
      file.inode = load<uint64_t>(&identity[8]);
    }
    // An older kernel, and perf for the kernel's own code, leave the protection 0.
    const auto protection = static_cast<uint32_t>(reader.word());
    is_code &= protection == 0 || (protection & PROT_EXEC) != 0;
  }
  file.path = reader.take_text(std::min<size_t>(reader.left(), PATH_MAX));
  return is_code ? std::optional(std::move(file)) : std::nullopt;
}

}  // namespace

bool is_task_record(const PerfRecord& record) {
  constexpr uint32_t kKinds[] = {PERF_RECORD_FORK, PERF_RECORD_COMM, PERF_RECORD_EXIT, PERF_RECORD_MMAP,
                                 PERF_RECORD_MMAP2};
  return std::ranges::count(kKinds, record.kind) > 0 && !record.is_of_guest();
}

std::optional<TaskChange> parse_task_record(const PerfRecord& record) {
  using Kind = TaskChange::Kind;
  ByteReader reader(record.body);
  const auto pid = reader.take<Pid>();
  if (record.kind == PERF_RECORD_FORK || record.kind == PERF_RECORD_EXIT) {
    const auto parent_pid = reader.take<Pid>();
    return TaskChange{.kind = record.kind == PERF_RECORD_FORK ? Kind::fork : Kind::exit,
                      .pid = pid,
                      .tid = reader.take<Tid>(),
                      .parent_pid = parent_pid,
                      .parent_tid = reader.take<Tid>()};
  }
  const auto tid = reader.take<Tid>();
  if (record.kind == PERF_RECORD_COMM) {
    return TaskChange{.kind = (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0 ? Kind::exec : Kind::rename,
                      .pid = pid,
                      .tid = tid,
                      .comm = Comm(reader.take_text(reader.left()))};
  }
  auto file = parse_mapping(record, reader);
  if (!file) return std::nullopt;
  return TaskChange{.kind = Kind::map, .pid = pid, .tid = tid, .file = std::move(*file)};
}

}  // namespace kreel::analyzer::perf_data
