#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/base/bytes.h"
#include "format/base/file.h"

namespace kreel::test {

// One tracepoint on the calling thread, straight from perf_event_open with none of kreel in between: once
// unfiltered, and once more as a counter for each filter. All start and stop at the same instant.
class TracepointGroup {
 public:
  // Throws a SystemError without the privilege.
  explicit TracepointGroup(uint32_t kernel_id);

  // False if the kernel refuses it.
  bool add_filter(const std::string& filter);

  struct Sample {
    uint32_t cpu = 0;
    Bytes raw;
  };
  struct Result {
    std::vector<Sample> samples;
    std::vector<uint64_t> counts;  // for each filter that was accepted
  };
  Result record(const std::function<void()>& workload);

 private:
  uint32_t kernel_id_;
  UniqueFd leader_;
  std::vector<UniqueFd> counters_;
};

}  // namespace kreel::test
