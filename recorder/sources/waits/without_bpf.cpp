// What stands in for the BPF programs in a recorder that is built without them.
#include "format/base/error.h"
#include "recorder/sources/allocations/allocation_follower.h"
#include "recorder/sources/waits/long_waits.h"

namespace kreel::recorder {

#ifndef KREEL_BPF
std::shared_ptr<OwnPrograms> load_own_programs(ProgramChoice /*choice*/) {
  throw Error("this kreel-record was built without BPF");
}

std::unique_ptr<LongWaits> LongWaits::make(const std::shared_ptr<OwnPrograms>& /*programs*/) {
  return nullptr;
}

std::unique_ptr<AllocationFollower> AllocationFollower::make(
    const std::shared_ptr<OwnPrograms>& /*programs*/) {
  return nullptr;
}
#endif

}  // namespace kreel::recorder
