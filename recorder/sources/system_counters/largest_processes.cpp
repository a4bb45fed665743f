#include "recorder/sources/system_counters/largest_processes.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/sort_unique.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/perf/ring.h"

namespace kreel::recorder {

void LargestProcesses::operator()(CounterValues& values) {
  constexpr size_t kMostProcesses = 16;
  // Sizes are rounded, so that they do not change in every sample.
  constexpr uint64_t kMebibyte = 1 << 20, kSmallest = 16 * kMebibyte;
  std::vector<Pid> pids = rota_.next();
  pids.insert(pids.end(), followed_.begin(), followed_.end());
  sort_unique(pids);
  std::vector<std::pair<uint64_t, Pid>> sizes;
  for (const Pid pid : pids) {
    const std::string text = read_value(rota_.file(pid, "statm")).value_or("");
    std::string_view rest = text;
    take_word(rest);
    const uint64_t bytes = proc_number(take_word(rest)) * page_size() / kMebibyte * kMebibyte;
    if (bytes > 0) sizes.emplace_back(bytes, pid);
  }
  std::ranges::sort(sizes, std::greater{});
  sizes.resize(std::min(sizes.size(), kMostProcesses));
  followed_.clear();
  for (const auto& [bytes, pid] : sizes) {
    followed_.push_back(pid);
    if (bytes >= kSmallest) values.add(fmt::format("{}.resident_bytes", raw(pid)), bytes);
  }
}

}  // namespace kreel::recorder
