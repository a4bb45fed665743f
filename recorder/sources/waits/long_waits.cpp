#include "recorder/sources/waits/long_waits.h"

#include "format/base/error.h"

namespace kreel::recorder {

#ifndef KREEL_BPF
std::unique_ptr<LongWaits> LongWaits::load(bool /*follows_locks*/) {
  throw Error("this kreel-record was built without BPF");
}
#endif

}  // namespace kreel::recorder
