#pragma once

#include <span>

#include "recorder/perf/ring.h"
#include "recorder/sources/events/event_plan.h"
#include "recorder/sources/events/target.h"

namespace kreel::recorder {

// The id that the kernel puts on the samples of one type on one CPU.
struct SampleId {
  uint64_t id;
  TypeId type;
};

// The open events of a recording: each planned event and one side-band event, on each CPU and for each
// followed thread. Any call can block on a locked-up CPU, so once recording has begun only a worker makes
// such calls. `slot` is an index into `rings`.
class EventSet {
 public:
  // All events start disabled. The kernel enables those of a command at its exec.
  // `task_event` goes to the side band's ring buffers, if the kernel allows it.
  EventSet(std::span<const PlannedEvent> events, const Target& target, std::span<const CpuRings> rings,
           const std::optional<PlannedEvent>& task_event);

  // Whether tasks are reported machine-wide, or only the followed ones. These three never change.
  bool sees_all_tasks() const { return side_band_.type.whole_machine; }
  bool counts_losses() const { return counts_losses_; }
  bool may_lack_threads() const { return may_lack_threads_; }
  bool is_tied_to_threads(const PlannedEvent& event) const;

  std::vector<SampleId> sample_ids(size_t slot) const;

  void enable_side_band();
  // Enables all events except those that wait for the command's exec.
  void start();
  void set_enabled(bool enabled);

  // An event runs only while both its use and the whole set are enabled. Those of bursts start closed.
  // This calls on no CPU in `silent_slots`, and so does not wait for it. If there is none, it also closes the
  // events where it can, because even a disabled tracepoint costs time at each hit.
  void turn_off(EventUse use, std::span<const size_t> silent_slots);
  // Opens them again, with new ids. They stay disabled until turn_on.
  void reopen(EventUse use);
  void turn_on(EventUse use);

  // Records that the kernel has dropped so far: for each type, or a single count for the side band.
  std::vector<uint64_t> lost(size_t slot, bool side_band) const;
  // Whether threads were followed, and all have exited along with their children.
  bool targets_have_exited();

  enum class CpuChange { none, gone, back };
  // The kernel stops a CPU's events permanently when it goes offline. `back` means that they have been
  // reopened with new ids, and stay disabled until enable_cpu.
  CpuChange follow_hotplug(size_t slot);
  void enable_cpu(size_t slot);

 private:
  struct Open {
    PerfEvent event;
    const PlannedEvent* plan;
  };
  struct Slot {
    std::vector<Open> of_cpu;
    std::vector<Open> of_threads;
    uint64_t generation = 0;
    std::vector<uint64_t> lost_by_closed;  // for each type, then for the side band
  };

  bool is_side_band(const PlannedEvent& plan) const { return plan.type.id == side_band_.type.id; }
  bool should_run(const PlannedEvent& plan) const { return is_enabled_ && !is_off_[raw(plan.use)]; }
  bool waits_for_exec(const PlannedEvent& plan) const {
    return target_.is_command && is_tied_to_threads(plan);
  }
  bool has_cpu_events() const { return sees_all_tasks() || task_event_; }
  std::optional<Open> open(const PlannedEvent& plan, size_t slot, std::optional<Target::Thread> thread) const;
  void close(EventUse use);
  bool open_cpu(size_t slot);
  void open_threads();
  void add_lost(const std::vector<Open>& events, std::vector<uint64_t>& counts) const;
  template <typename Visit>
  void for_each_open(Visit visit);

  std::span<const PlannedEvent> events_;
  const Target& target_;
  std::span<const CpuRings> rings_;
  bool counts_losses_;
  PlannedEvent side_band_;
  std::optional<PlannedEvent> task_event_;
  std::vector<const PlannedEvent*> plans_;  // those of the side band first, then `events_`
  std::string own_filter_;
  std::vector<Slot> slots_;
  bool is_enabled_ = false;
  std::array<bool, kEventUses> is_off_{};
  std::array<bool, kEventUses> is_closed_{};
  bool may_lack_threads_ = false;
  size_t ended_ = 0;  // how many of the threads' events are known to have ended
};

}  // namespace kreel::recorder
