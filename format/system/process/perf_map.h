// The file /tmp/perf-PID.map, in which a runtime lists the code that it generates: "START SIZE name" on each
// line, in hexadecimal. The content is untrusted.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace kreel {

struct PerfMapLine {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string_view name;
};

std::optional<PerfMapLine> parse_perf_map_line(std::string_view text);

// Visits the valid lines in the bytes [begin, end) of a file, each with its position. Returns where the first
// unfinished line starts: its writer may be in the middle of it.
uint64_t read_perf_map(int file, uint64_t begin, uint64_t end,
                       const std::function<void(const PerfMapLine&, uint64_t position)>& visit);

}  // namespace kreel
