#include "recorder/sources/drain/drain.h"

#include <algorithm>
#include <ranges>

#include "recorder/machine/clock.h"
#include "recorder/sources/drain/side_band.h"

namespace kreel::recorder {
namespace {

// How long after its timestamp a record may be written: an interrupt or a hypervisor can delay it.
constexpr Duration kSlack = std::chrono::milliseconds(50);

// Below 128 KiB, waking other threads costs more than reading the ring buffers here.
constexpr size_t kLeastSharedBytes = 128 << 10;

// The count in a LOST record, or the event's id in a THROTTLE or UNTHROTTLE record.
uint64_t second_word(ByteSpan record) { return load<uint64_t>(&record[sizeof(perf_event_header) + 8]); }

}  // namespace

Drain::Drain(std::span<CpuRings> rings, SampleReader& samples, Coverage& coverage, ProcessTable& processes,
             TaskCgroups& cgroups, KernelSymbols& symbols, TraceWriter& writer, Team& team,
             TaskChanges::Options changes)
    : rings_(rings),
      samples_(samples),
      coverage_(coverage),
      processes_(processes),
      symbols_(symbols),
      writer_(writer),
      team_(team),
      progress_(rings.size()),
      chunk_bytes_(std::max(writer.room() * writer.lanes(), page_size())),
      changes_(processes, cgroups, writer, std::move(changes)) {
  for (size_t lane = 0; lane < writer.lanes(); ++lane) lanes_.emplace_back(samples, writer, lane);
}

uint64_t Drain::samples() const {
  uint64_t total = 0;
  for (const SampleLane& lane : lanes_) total += lane.samples();
  return total;
}

// The sample buffers are snapshotted first, then the side band is read, and then the samples. Any side-band
// record that a sample depends on was written before the sample, so it is known by then.
Time Drain::round() {
  const Time previous = std::max(std::exchange(last_round_, now()), writer_.info().start);
  const Time complete = last_round_ - kSlack;
  for (CpuRings& rings : rings_) rings.samples.snapshot();
  if (symbols_.look_at_modules()) {
    for (CpuRings& rings : rings_) rings.samples.snapshot();
  }
  const Time samples_end = now();
  for (size_t slot = 0; slot < rings_.size(); ++slot) read_side_band(slot);
  changes_.apply(samples_end);
  if (symbols_.begin_round(samples_end)) writer_.close_segment();
  read_all_samples({previous, samples_end});
  processes_.forget_before(complete);
  return complete;
}

void Drain::note_loss(size_t slot, bool side_band, ByteSpan record) {
  const Time previous = side_band ? progress_[slot].last_side_band : progress_[slot].last_sample;
  coverage_.ledger(slot, side_band).lost_record(previous, record_time(record), second_word(record));
}

void Drain::read_side_band(size_t slot) {
  Ring& ring = rings_[slot].side_band;
  ring.snapshot();
  const bool was_full = ring.read([&](const perf_event_header& header, ByteSpan record) {
    progress_[slot].costs[raw(EventUse::side_band)] += kCostOfSideBand;
    if (header.type == PERF_RECORD_SAMPLE) return changes_.add_move(record);
    if (header.type == PERF_RECORD_LOST) {
      note_loss(slot, true, record);
      changes_.note_lost_records();
    } else if (const auto program = parse_kernel_program(header, record)) {
      symbols_.note_program(record_time(record),
                            {program->address, program->size, std::string(program->name)});
    } else if (auto change = parse_task_change(header, record)) {
      changes_.add(std::move(*change));
    }
    progress_[slot].last_side_band = record_time(record);
  });
  if (was_full) coverage_.ledger(slot, true).was_full(progress_[slot].last_side_band);
}

size_t Drain::unread_bytes() const {
  size_t unread = 0;
  for (const CpuRings& rings : rings_) unread += rings.samples.unread_bytes();
  return unread;
}

// A ring file drops what was written first, so samples must be written roughly in the order of their times.
// A large backlog is therefore read in slices of time, one for each chunk that it fills. `expected` is the
// period in which most of the samples lie.
void Drain::read_all_samples(TimeRange expected) {
  const auto slices = static_cast<int64_t>(unread_bytes() / chunk_bytes_) + 1;
  const Duration step = (expected.end - expected.begin) / slices;
  for (int64_t slice = 1; slice < slices; ++slice) read_samples_until(expected.begin + slice * step);
  read_samples_until(Time::max());
  for (size_t slot = 0; slot < progress_.size(); ++slot) {
    if (std::exchange(progress_[slot].was_full, false))
      coverage_.ledger(slot, false).was_full(progress_[slot].last_sample);
  }
}

// A pass ends when the ring buffers have no more, or their lanes are full. The number of lanes in use changes
// only at a flush, so one CPU's samples are never in two lanes at once.
void Drain::read_samples_until(Time until) {
  for (bool has_more = true; has_more && unread_bytes() > 0;) {
    const size_t width = filled_at_ == writer_.flushes() ? lanes_.size() : 1;
    const auto fill = [&](size_t number) {
      SampleLane& lane = lanes_[number];
      lane.begin_pass(until);
      for (size_t slot = number; slot < rings_.size() && !lane.is_full(); slot += width)
        read_samples(slot, lane);
    };
    team_.run(width, fill, /*is_worth_sharing=*/unread_bytes() >= kLeastSharedBytes);
    const auto is_full = [](const SampleLane& lane) { return lane.is_full(); };
    has_more = std::ranges::any_of(lanes_ | std::views::take(width), is_full);
    if (has_more) {
      writer_.flush();
      filled_at_ = writer_.flushes();
    }
    report_throttles();
  }
}

// Runs on any thread of the team, so it may change only the state of this CPU and this lane.
void Drain::read_samples(size_t slot, SampleLane& lane) {
  Progress& progress = progress_[slot];
  const auto on_other = [&](const perf_event_header& header, ByteSpan record) {
    if (header.type == PERF_RECORD_LOST) note_loss(slot, false, record);
    if (header.type != PERF_RECORD_THROTTLE && header.type != PERF_RECORD_UNTHROTTLE) return;
    if (const SampleType* type = samples_.type_of(second_word(record)))
      progress.throttles.push_back(
          {type->plan->type.id, record_time(record), header.type == PERF_RECORD_THROTTLE});
  };
  progress.was_full |= lane.read(rings_[slot], progress.last_sample, progress.costs, on_other);
}

void Drain::report_throttles() {
  for (size_t slot = 0; slot < progress_.size(); ++slot) {
    for (const Throttle& throttle : std::exchange(progress_[slot].throttles, {}))
      coverage_.throttled(slot, throttle.type, throttle.time, throttle.begins);
  }
}

}  // namespace kreel::recorder
