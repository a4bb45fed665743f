// The level of long waits: BPF programs that time every wait in the kernel, and emit only the long ones.
#pragma once

#include <memory>

#include "format/model/gap.h"
#include "recorder/sources/bpf/own_programs.h"
#include "recorder/sources/events/event_plan.h"
#include "recorder/sources/waits/thread_probe.h"

namespace kreel::recorder {

// Any thread may call counts(), but only one the rest.
class LongWaits {
 public:
  // The kernel's memory for the maps.
  static constexpr size_t kMapBytes = size_t{2} << 20;

  struct Counts {
    std::vector<uint64_t> switches;  // by CPU
    uint64_t sleeps = 0;             // records of state S
    uint64_t waits = 0;              // records of other states
    uint64_t contentions = 0;        // runs of the program for locks
    uint64_t untracked = 0;          // switches of tasks that did not fit in the programs' tables
  };

  // Attaches only the programs for locks, if those are loaded.
  static std::unique_ptr<LongWaits> make(const std::shared_ptr<OwnPrograms>& programs);
  virtual ~LongWaits() = default;

  // The two events that the programs write to. They still need their ids.
  virtual std::vector<PlannedEvent> plan_events() = 0;
  // Changes the kernel's code, and so waits for every CPU.
  virtual void set_attached(bool attached) = 0;
  // Makes the programs return at once, until the next set_attached. This waits for nothing.
  virtual void suspend() = 0;
  // The programs leave out waits that begin at or after `quiet_from`.
  virtual void configure(WaitThresholds thresholds, Time quiet_from) = 0;
  // Null unless it follows locks. The function may be called on any thread, and may outlive this object.
  virtual KernelLockOwners lock_owners() const = 0;
  // Totals since the programs were loaded.
  virtual Counts counts() const = 0;
};

}  // namespace kreel::recorder
