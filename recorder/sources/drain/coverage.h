#pragma once

#include <map>

#include "recorder/sources/drain/gap_log.h"
#include "recorder/sources/drain/loss_ledger.h"
#include "recorder/sources/drain/sample_reader.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Tracks when events may be missing, and writes that as gaps: losses, throttling, missed probe hits, offline
// CPUs, pauses, levels of detail, and the start and end of the recording. It runs on the drain thread. Calls
// that can wait for a CPU go to `worker`, which is the only thread that uses the EventSet from now on.
class Coverage {
 public:
  Coverage(std::span<const PlannedEvent> plan, std::span<const CpuRings> rings, EventSet& events,
           const Probes& probes, Worker& worker, SampleReader& samples, TraceWriter& writer);

  LossLedger& ledger(size_t slot, bool side_band) { return ledgers_[2 * slot + (side_band ? 1 : 0)]; }
  void throttled(size_t slot, TypeId type, Time time, bool is_throttled);
  // Adds a gap for the time in which the events were being enabled or disabled one by one. `but_for_command`
  // leaves out the command's events, which all start at its exec or end at its exit.
  void add_edge(Time begin, Time end, bool but_for_command);
  // Adds a gap for a task whose events the kernel has detached.
  void add_detached(Time time);
  void add_missed_names(uint64_t count, Time now);

  // When due, has the worker read the loss counts and probe misses, and check for CPU hotplug. The
  // watermark waits for that, so set `is_wanted` if it should advance soon.
  void inspect(Time now, bool is_wanted);
  // When the last completed inspection began.
  Time inspected() const { return inspected_; }
  Time next_inspection() const;
  // Writes the part up to `time` of each gap that has not ended yet.
  void write_open_gaps(Time time);
  // Moves the writer's watermark as near to `wanted` as the gaps still to be written allow.
  void advance(Time wanted, Time now);
  Time watermark() const { return watermark_; }
  // Writes every gap known or suspected up to `time`, without waiting for counts.
  void settle(Time time);

  // Begins a gap on all CPUs whose end is not known yet, or ends the one that began as `gap`.
  void begin_gap(Gap gap) { open_gaps_.push_back(std::move(gap)); }
  void end_gap(const Gap& gap, Time time);
  // Takes the ids of each slot after events were reopened.
  void set_ids(const std::vector<std::vector<SampleId>>& ids);
  bool is_offline(Cpu cpu) const;
  // Adds a gap since the last inspection for events that were never produced.
  void add_misses(TypeId type, uint64_t count, Time now);

  void set_paused(bool paused, std::function<void()> done);
  bool is_paused() const { return wants_pause_; }

  // Disables the events and asks for their last counts. Once that is done, or has taken too long, drain the
  // rings and call finish, which returns the trace's end.
  void stop();
  bool has_stopped() const { return last_inspection_.has_value(); }
  Time finish(bool command_has_ended);

  uint64_t lost() const { return lost_; }
  GapLog& log() { return log_; }
  bool targets_have_exited() const { return targets_have_exited_; }
  // Whether side-band records were missed since the last call.
  bool take_side_band_loss() { return std::exchange(missed_side_band_, false); }

 private:
  struct Inspection {
    Time first{};
    Time last{};
    std::vector<std::pair<size_t, std::vector<uint64_t>>> lost;  // by ledger
    std::vector<size_t> cpus_gone;
    std::vector<std::pair<size_t, std::vector<SampleId>>> cpus_back;
    absl::flat_hash_map<std::string, uint64_t> probe_misses;
    bool targets_have_exited = false;
  };

  Inspection query_kernel(const std::vector<size_t>& ledgers);
  void apply(const Inspection& result);
  void add_probe_misses(const Inspection& result);
  void resume_cpu(size_t slot, const std::vector<SampleId>& ids);
  void add_loss(size_t ledger, std::optional<Gap> gap);
  void give_up_counting(Time now);
  void end_open_gap(Cpu cpu, GapReason reason, std::optional<TypeId> type, Time time);
  void add(Gap gap);

  std::span<const PlannedEvent> plan_;
  std::span<const CpuRings> rings_;
  EventSet& events_;
  const Probes& probes_;
  Worker& worker_;
  SampleReader& samples_;
  TraceWriter& writer_;

  std::vector<LossLedger> ledgers_;
  std::vector<Gap> open_gaps_;  // gaps that have not ended yet
  std::vector<uint64_t> probe_misses_;
  Time watermark_;
  Time inspected_;
  std::optional<Time> inspecting_;
  std::optional<Time> stopping_;
  std::optional<Inspection> last_inspection_;
  uint64_t lost_ = 0;
  GapLog log_;
  bool wants_pause_ = false;
  bool targets_have_exited_ = false;
  bool missed_side_band_ = false;
};

}  // namespace kreel::recorder
