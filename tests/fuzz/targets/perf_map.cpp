// Any bytes as a /tmp/perf-PID.map, which the recorder reads as root and any user can write.
#include "format/system/process/perf_map.h"

#include "format/base/limits.h"
#include "harness/dice.h"
#include "harness/memory_trace.h"
#include "harness/target.h"

using namespace kreel;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = as_text({data, size});
  const UniqueFd file = fuzz::memory_file({data, size});
  std::vector<uint64_t> positions;
  const auto visit = [&](const PerfMapLine& line, uint64_t position) {
    fuzz::expect(line.size > 0 && line.start + line.size > line.start,
                 "a range is not empty, and does not wrap");
    fuzz::expect(!line.name.empty() && line.name.size() <= limits::kSymbolNameBytes,
                 "a name keeps to the limit");
    fuzz::expect(position == 0 || text[position - 1] == '\n', "a position is the start of a line");
    const std::string_view written = text.substr(position, text.find('\n', position) - position);
    fuzz::expect(written.find(line.name) != std::string_view::npos, "a name is from its own line");
    positions.push_back(position);
  };
  read_perf_map(file.get(), 0, size, visit);
  const std::vector<uint64_t> at_once = std::exchange(positions, {});

  // A runtime appends while the recorder reads.
  const uint64_t finished =
      read_perf_map(file.get(), 0, fuzz::Dice(as_byte_span(text)).below(size + 1), visit);
  read_perf_map(file.get(), finished, size, visit);
  fuzz::expect(positions == at_once, "reading in two parts gives the lines that reading at once does");
  return 0;
}
