#include "analyzer/files/import/survey.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"
#include "analyzer/files/import/task_records.h"
#include "format/base/limits.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kMostKernelRegions = size_t{1} << 14;
constexpr size_t kMostSampledPids = 4096;
constexpr size_t kMostFirstThreads = size_t{1} << 20;

}  // namespace

Survey::Survey(const PerfInput& input) : header(input) {
  RecordStream stream(input, header.records);
  PerfRecord record;
  for (uint64_t count = 0; stream.next(record); ++count) {
    if (count % kBlockRecords == 0) earliest_from.push_back(kEndOfTime);
    if (record.kind >= kFirstOfPerf) {
      read_own_record(record);
      continue;
    }
    try {
      record.kind == PERF_RECORD_SAMPLE ? read_sample(record) : read_side_band(record);
    } catch (const FormatError&) {
      ++shortfalls[Shortfall::unreadable_records];
      gaps.saw_unreadable();
    }
  }
  for (size_t block = earliest_from.size(); block-- > 1;)
    earliest_from[block - 1] = std::min(earliest_from[block - 1], earliest_from[block]);
  is_in_pid_namespace = namespace_votes_ > 0;
  is_complete = header.is_finished && !stream.is_cut_off() && stream.unreadable_bytes() == 0;
  shortfalls[Shortfall::unreadable_bytes] = stream.unreadable_bytes();
  shortfalls[Shortfall::unreadable_sections] = header.unreadable_sections;
  shortfalls[Shortfall::unfinished_header] = !header.is_finished;
}

void Survey::read_own_record(const PerfRecord& record) {
  if (record.kind == kFinishedRound) return gaps.end_round();
  if (record.kind == kAuxTrace && record.body.size() >= sizeof(uint64_t))
    shortfalls[Shortfall::aux_bytes] += load<uint64_t>(record.body.data());
  shortfalls[Shortfall::unknown_records] += record.kind > kLastOfPerf;
  header.read_record(record);
}

// A record without a time takes that of the record before it.
void Survey::note_time(Time time) {
  previous_time_ = time;
  earliest_from.back() = std::min(earliest_from.back(), time);
  if (time == Time{}) return;
  first = first == Time{} ? time : std::min(first, time);
  last = std::max(last, time);
}

void Survey::read_sample(const PerfRecord& record) {
  const Sample sample = parse_sample(header.events, record.body);
  PerfEvent& event = header.events.all()[sample.event];
  ++event.samples;
  ++samples;
  note_time(sample.time.value_or(previous_time_));
  gaps.saw(sample, true);
  note_task(sample);
  if (sample.cpu != Cpu::none) {
    if (raw(sample.cpu) >= sampled_cpus.size()) sampled_cpus.resize(size_t{raw(sample.cpu)} + 1);
    sampled_cpus[raw(sample.cpu)] = true;
  }
  shortfalls[Shortfall::no_times] += !sample.time;
  shortfalls[Shortfall::no_cpus] += sample.cpu == Cpu::none;
  shortfalls[Shortfall::branch_stacks] += sample.branches > 0;
  if (event.attr.type == PERF_TYPE_TRACEPOINT) {
    // Inside a pid namespace a sample has one id for its thread, and the tracepoint's record another.
    if (raw(sample.common_pid()) > 0 && sample.tid != Tid::unknown)
      namespace_votes_ += sample.common_pid() == sample.tid ? -1 : 1;
    if (sample.chain.empty()) return;
  } else {
    shortfalls[Shortfall::raw_data] += sample.raw.size() > sizeof(uint32_t);
  }
  note_frames(record, sample);
}

void Survey::note_task(const Sample& sample) {
  if (std::exchange(previous_pid_, sample.pid) == sample.pid) return;
  has_sampled_idle |= sample.tid == Tid::idle;
  if (raw(sample.pid) > 0 && sampled_pids.size() < kMostSampledPids) sampled_pids.insert(sample.pid);
}

void Survey::note_frames(const PerfRecord& record, const Sample& sample) {
  has_kernel_frames |= record.mode() == PERF_RECORD_MISC_KERNEL;
  has_user_frames |= record.mode() == PERF_RECORD_MISC_USER || !sample.registers.empty();
  for (ByteReader chain(sample.chain); !has_user_frames && chain.left() > 0;)
    has_user_frames = chain.word() == PERF_CONTEXT_USER;
  shortfalls[Shortfall::guest_stacks] += record.is_of_guest() || record.mode() == PERF_RECORD_MISC_HYPERVISOR;
}

void Survey::read_side_band(const PerfRecord& record) {
  const Stamp stamp = parse_stamp(header.events, record.body);
  const Time time = stamp.time.value_or(previous_time_);
  gaps.read(record, stamp);
  if (is_task_record(record)) {
    read_task_record(record, time);
    note_time(time);
  } else if (record.kind == PERF_RECORD_KSYMBOL) {
    ByteReader reader(record.body);
    Symbol code{reader.word(), reader.take<uint32_t>()};
    const bool is_gone = (reader.take<uint32_t>() >> 16 & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
    code.name = reader.take_text(std::min(reader.left(), limits::kSymbolNameBytes));
    if (!is_gone && kernel_programs.size() < kMostKernelRegions) kernel_programs.push_back(std::move(code));
  } else if (record.kind == PERF_RECORD_SWITCH || record.kind == PERF_RECORD_SWITCH_CPU_WIDE) {
    ++shortfalls[Shortfall::switch_records];
  } else if (record.kind == kDeferredCallChain) {
    ++shortfalls[Shortfall::deferred_stacks];
  } else if (record.kind == PERF_RECORD_LOST) {
    last = std::max(last, time);
  } else if (record.kind == PERF_RECORD_READ || record.kind > PERF_RECORD_AUX_OUTPUT_HW_ID) {
    ++shortfalls[Shortfall::unknown_records];
  }
  gaps.saw(stamp, false);
}

void Survey::read_task_record(const PerfRecord& record, Time time) {
  auto change = parse_task_record(record);
  if (!change) return;
  if (change->kind == TaskChange::Kind::rename && time == Time{} && first_threads.size() < kMostFirstThreads)
    first_threads[change->tid] = change->pid;
  if (change->kind != TaskChange::Kind::map) return;
  if (record.mode() == PERF_RECORD_MISC_KERNEL) {
    if (kernel_mappings.size() < kMostKernelRegions) kernel_mappings.push_back(std::move(change->file));
  } else if (!has_user_build_ids) {
    has_user_build_ids = !change->file.build_id.empty();
  }
}

}  // namespace kreel::analyzer::perf_data
