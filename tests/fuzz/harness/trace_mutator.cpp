// The mutation of the replay target: mostly a distortion, and otherwise a change of bytes.
#include <algorithm>

#include "harness/distortion.h"
#include "harness/memory_trace.h"
#include "harness/target.h"
#include "harness/unpacked.h"

using namespace kreel;

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  Bytes distorted;
  if (seed % 3 != 0) {
    fuzz::attempt([&] {
      const TraceReader trace = fuzz::open_as_file(fuzz::pack({data, size}));
      if (fuzz::is_quick_to_replay(trace)) distorted = fuzz::distort(trace, seed);
    });
  }
  if (distorted.empty() || distorted.size() > most) return LLVMFuzzerMutate(data, size, most);
  std::ranges::copy(distorted, data);
  return distorted.size();
}
