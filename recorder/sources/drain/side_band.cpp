#include "recorder/sources/drain/side_band.h"

#include <sys/sysmacros.h>

#include "recorder/sources/drain/sample_reader.h"

namespace kreel::recorder {
namespace {

// Takes a record's members in order.
class Members {
 public:
  explicit Members(ByteSpan record) : rest_(record.subspan(sizeof(perf_event_header))) {}

  ByteSpan take_bytes(size_t size) { return std::exchange(rest_, rest_.subspan(size)).first(size); }
  template <typename T>
  T take() {
    return load<T>(take_bytes(sizeof(T)).data());
  }
  std::string_view text() const { return as_text(rest_).substr(0, as_text(rest_).find('\0')); }

 private:
  ByteSpan rest_;
};

// The recorder requests no build ids. The header may still claim one if another perf user has requested them.
MappedFile parse_mapping(Members members) {
  MappedFile file{.start = members.take<uint64_t>()};
  file.end = file.start + members.take<uint64_t>();
  file.offset = members.take<uint64_t>();
  const auto high = members.take<uint32_t>();
  file.device = makedev(high, members.take<uint32_t>());
  file.inode = members.take<uint64_t>();
  members.take<uint64_t>();  // the inode's generation
  members.take<uint64_t>();  // protection and flags
  file.path = members.text();
  return file;
}

}  // namespace

std::optional<TaskChange> parse_task_change(const perf_event_header& header, ByteSpan record) {
  using Kind = TaskChange::Kind;
  Members members(record);
  TaskChange change{.time = record_time(record), .pid = members.take<Pid>()};
  if (header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT) {
    change.kind = header.type == PERF_RECORD_FORK ? Kind::fork : Kind::exit;
    change.parent_pid = members.take<Pid>();
    change.tid = members.take<Tid>();
    change.parent_tid = members.take<Tid>();
  } else if (header.type == PERF_RECORD_COMM) {
    change.kind = (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0 ? Kind::exec : Kind::rename;
    change.tid = members.take<Tid>();
    change.comm = Comm(members.text());
  } else if (header.type == PERF_RECORD_MMAP2) {
    change.kind = Kind::map;
    change.tid = members.take<Tid>();
    change.file = parse_mapping(members);
  }
  if (raw(change.tid) <= 0) return std::nullopt;
  return change;
}

std::optional<KernelProgram> parse_kernel_program(const perf_event_header& header, ByteSpan record) {
  if (header.type != PERF_RECORD_KSYMBOL) return std::nullopt;
  Members members(record);
  KernelProgram program{members.take<uint64_t>(), members.take<uint32_t>()};
  members.take<uint16_t>();  // whether it is BPF or a trampoline
  if ((members.take<uint16_t>() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) == 0) program.name = members.text();
  return program;
}

}  // namespace kreel::recorder
