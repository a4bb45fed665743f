#pragma once

#include <linux/perf_event.h>

#include "format/base/bytes.h"

namespace kreel::analyzer::perf_data {

// The kinds of record that perf writes itself, and the kernel's that are newer than our <linux/perf_event.h>.
enum RecordKind : uint32_t {
  kDeferredCallChain = 22,
  kFirstOfPerf = 64,
  kAttr = 64,
  kTracingData = 66,
  kBuildId = 67,
  kFinishedRound = 68,
  kIdIndex = 69,
  kAuxTrace = 71,
  kThreadMap = 73,
  kStatConfig = 75,
  kStat = 76,
  kEventUpdate = 78,
  kFeature = 80,
  kCompressed = 81,
  kCompressed2 = 83,
  kLastOfPerf = 84,
};

struct PerfRecord {
  uint32_t kind = 0;
  uint16_t misc = 0;
  ByteSpan body;  // all after the header

  uint16_t mode() const { return misc & PERF_RECORD_MISC_CPUMODE_MASK; }
  bool is_of_guest() const {
    return mode() == PERF_RECORD_MISC_GUEST_KERNEL || mode() == PERF_RECORD_MISC_GUEST_USER;
  }
};

}  // namespace kreel::analyzer::perf_data
