#include "recorder/drain/drain.h"

#include <algorithm>

#include "recorder/drain/side_band.h"
#include "recorder/machine/clock.h"

namespace kreel {
namespace {

// A record is stamped before it is written, and an interrupt or a hypervisor can come in between.
constexpr Duration kSlack = std::chrono::milliseconds(50);

// LOST, THROTTLE and UNTHROTTLE records have what matters here in the same place: a count, or an event's id.
uint64_t second_word(ByteSpan record) { return load<uint64_t>(&record[sizeof(perf_event_header) + 8]); }

// Since Linux 6.4 a kernel thread is born with its name, and no record says what that is.
void name_kernel_thread(TaskChange& change) {
  constexpr Pid kKthreadd{2};
  if (change.kind != TaskChange::Kind::fork || change.parent_pid != kKthreadd) return;
  change.comm = read_thread(change.pid, change.tid).value_or(ThreadStatus{}).comm;
}

}  // namespace

Drain::Drain(std::span<CpuRings> rings, SampleReader& samples, Coverage& coverage, ProcessTable& processes,
             KernelSymbols& symbols, TraceWriter& writer, MappingListener on_mapping)
    : rings_(rings),
      samples_(samples),
      coverage_(coverage),
      processes_(processes),
      symbols_(symbols),
      writer_(writer),
      on_mapping_(std::move(on_mapping)),
      knows_kernel_threads_(writer.info().pid_namespace == 0),
      last_(rings.size()) {}

// The side band is looked at after the samples' ends are fixed, and read before them: whatever a sample
// depends on was written before it, so it is then known.
Time Drain::round() {
  const Time complete = now() - kSlack;
  for (CpuRings& rings : rings_) rings.samples.snapshot();
  if (symbols_.look_at_modules()) {
    for (CpuRings& rings : rings_) rings.samples.snapshot();
  }
  const Time samples_end = now();
  for (size_t slot = 0; slot < rings_.size(); ++slot) read_side_band(slot);
  apply_changes(samples_end);
  if (symbols_.begin_round(samples_end)) writer_.close_segment();
  for (size_t slot = 0; slot < rings_.size(); ++slot) read_samples(slot);
  processes_.forget_before(complete);
  return complete;
}

void Drain::note_loss(size_t slot, bool side_band, ByteSpan record) {
  const Time previous = side_band ? last_[slot].side_band : last_[slot].sample;
  coverage_.ledger(slot, side_band).lost_record(previous, record_time(record), second_word(record));
}

void Drain::read_side_band(size_t slot) {
  Ring& ring = rings_[slot].side_band;
  ring.snapshot();
  const bool was_full = ring.read([&](const perf_event_header& header, ByteSpan record) {
    if (header.type == PERF_RECORD_LOST) {
      note_loss(slot, true, record);
    } else if (const auto program = parse_kernel_program(header, record)) {
      symbols_.note_program(record_time(record),
                            {program->address, program->size, std::string(program->name)});
    } else if (auto change = parse_task_change(header, record)) {
      if (knows_kernel_threads_) name_kernel_thread(*change);
      changes_.push_back(std::move(*change));
    }
    last_[slot].side_band = record_time(record);
  });
  if (was_full) coverage_.ledger(slot, true).was_full(last_[slot].side_band);
}

// A later change may depend on one that reached another CPU's ring just after that was read, so it waits.
void Drain::apply_changes(Time until) {
  std::ranges::stable_sort(changes_, {}, &TaskChange::time);
  const auto end = std::ranges::upper_bound(changes_, until, {}, &TaskChange::time);
  for (auto change = changes_.begin(); change != end; ++change) {
    const Mapping mapping = apply_change(*change, processes_, writer_);
    if (mapping.module != nullptr) on_mapping_(change->pid, change->file, mapping);
  }
  changes_.erase(changes_.begin(), end);
}

void Drain::read_samples(size_t slot) {
  const Cpu cpu = rings_[slot].cpu;
  Time& last = last_[slot].sample;
  const bool was_full = rings_[slot].samples.read([&](const perf_event_header& header, ByteSpan record) {
    if (header.type == PERF_RECORD_SAMPLE) [[likely]] {
      last = samples_.read(header, record, cpu);
    } else if (header.type == PERF_RECORD_LOST) {
      note_loss(slot, false, record);
    } else if (header.type == PERF_RECORD_THROTTLE || header.type == PERF_RECORD_UNTHROTTLE) {
      const auto type = samples_.type_of(second_word(record));
      if (type) coverage_.throttled(slot, *type, record_time(record), header.type == PERF_RECORD_THROTTLE);
    }
  });
  if (was_full) coverage_.ledger(slot, false).was_full(last);
}

}  // namespace kreel
