#pragma once

#include <map>

#include "recorder/sources/drain/gap_log.h"
#include "recorder/sources/drain/loss_ledger.h"
#include "recorder/sources/drain/sample_reader.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// Knows when the trace is not the whole truth, and writes that as gaps: losses, throttling, missed probe
// hits, CPUs that go offline, pauses and the two ends. It lives on the drain thread, and leaves every
// question that can wait for a CPU to `worker`, which alone uses the EventSet from now on.
class Coverage {
 public:
  Coverage(std::span<const PlannedEvent> plan, std::span<const CpuRings> rings, EventSet& events,
           const Probes& probes, Worker& worker, SampleReader& samples, TraceWriter& writer);

  LossLedger& ledger(size_t slot, bool side_band) { return ledgers_[2 * slot + (side_band ? 1 : 0)]; }
  void throttled(size_t slot, TypeId type, Time time, bool is_throttled);
  // The events were enabled or disabled one after another in this time. Those of a command were not, if they
  // began with its exec or ended with its exit.
  void add_edge(Time begin, Time end, bool but_for_command);
  // The kernel has taken from a task whatever events were tied to it.
  void add_detached(Time time);
  void add_missed_names(uint64_t count, Time now);

  // Asks the kernel what only it knows, if that is due.
  void inspect(Time now);
  Time next_inspection() const;
  // Writes lasting gaps up to `time`.
  void write_lasting(Time time);
  // Moves the writer's watermark as near to `wanted` as the gaps still to be written allow.
  void advance(Time wanted, Time now);
  Time watermark() const { return watermark_; }
  // Writes every gap known or suspected up to `time`, without waiting for counts.
  void settle(Time time);

  void set_paused(bool paused, std::function<void()> done);
  bool is_paused() const { return wants_pause_; }

  // Disables the events and asks for their last counts. Once that is done, or has taken too long, drain the
  // rings and call finish, which returns the trace's end.
  void stop();
  bool has_stopped() const { return last_findings_.has_value(); }
  Time finish(bool command_has_ended);

  uint64_t lost() const { return lost_; }
  GapLog& log() { return log_; }
  bool has_lost_its_targets() const { return has_lost_its_targets_; }
  // Whether records of tasks were missed since the last call.
  bool take_side_band_loss() { return std::exchange(missed_side_band_, false); }

 private:
  struct Findings {
    Time first{};
    Time last{};
    std::vector<std::pair<size_t, std::vector<uint64_t>>> lost;  // by ledger
    std::vector<size_t> cpus_gone;
    std::vector<std::pair<size_t, std::vector<SampleId>>> cpus_back;
    absl::flat_hash_map<std::string, uint64_t> probe_misses;
    bool has_lost_its_targets = false;
  };

  Findings find_out(const std::vector<size_t>& ledgers);
  void take_in(const Findings& findings);
  void take_in_misses(const Findings& findings);
  void bring_back(size_t slot, const std::vector<SampleId>& ids);
  void add_loss(size_t ledger, std::optional<Gap> gap);
  void give_up_counting(Time now);
  void end_lasting(Cpu cpu, GapReason reason, std::optional<TypeId> type, Time time);
  void add(Gap gap);

  std::span<const PlannedEvent> plan_;
  std::span<const CpuRings> rings_;
  EventSet& events_;
  const Probes& probes_;
  Worker& worker_;
  SampleReader& samples_;
  TraceWriter& writer_;

  std::vector<LossLedger> ledgers_;
  std::vector<Gap> lasting_;  // without their ends
  std::vector<uint64_t> probe_misses_;
  Time watermark_;
  Time inspected_;  // when the last inspection that has been answered began
  std::optional<Time> inspecting_;
  std::optional<Time> stopping_;
  std::optional<Findings> last_findings_;
  uint64_t lost_ = 0;
  GapLog log_;
  bool wants_pause_ = false;
  bool has_lost_its_targets_ = false;
  bool missed_side_band_ = false;
};

}  // namespace kreel::recorder
