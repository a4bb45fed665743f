// Follows a sample of the kernel's allocations to their frees. BPF programs choose the sample before any
// stack is walked, and emit only the frees of what they chose.
#pragma once

#include "recorder/sources/bpf/own_programs.h"
#include "recorder/sources/events/event_plan.h"

namespace kreel::recorder {

// Any thread may call counts(), but only one the rest.
class AllocationFollower {
 public:
  // The kernel's memory for the table of objects, and for each CPU's rates of sampling.
  static constexpr size_t kMapBytes = size_t{1} << 20, kBytesPerCpu = 8 << 10;

  struct Counts {
    std::vector<uint64_t> calls;  // by CPU: allocations and frees that ran a program
    uint64_t untracked = 0;       // samples that did not fit in the table
  };

  static std::unique_ptr<AllocationFollower> make(const std::shared_ptr<OwnPrograms>& programs);
  virtual ~AllocationFollower() = default;

  // The two events that the programs write to. They still need their ids.
  virtual std::vector<PlannedEvent> plan_events(EventUse use) = 0;
  // Forgets the objects followed so far. Changes the kernel's code, and so waits for every CPU. Throws an
  // Error.
  virtual void start(const AllocationChoice& choice) = 0;
  // Makes the programs return at once. This waits for nothing.
  virtual void suspend() = 0;
  // Waits for every CPU.
  virtual void detach() = 0;
  // Totals since the programs were loaded.
  virtual Counts counts() const = 0;
};

}  // namespace kreel::recorder
