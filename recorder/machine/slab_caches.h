#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kreel::recorder {

struct SlabUse {
  std::string name;
  uint64_t object_bytes = 0;
  uint64_t objects = 0;
};

// Reads what /proc/slabinfo lists, without stalling the machine. To count a cache's objects, the kernel walks
// its partly used slabs with interrupts off, and only since Linux 6.10 does it stop after kLongestWalk slabs.
// On older kernels, once a cache has had more than that, this reports the capacity of its slabs instead.
class SlabReader {
 public:
  static constexpr uint64_t kLongestWalk = 10'000;

  // `root` is where /proc and /sys are.
  explicit SlabReader(std::string root = "");

  // Empty if the user may not read the figures.
  std::vector<SlabUse> read();

 private:
  uint64_t number(const std::string& cache, std::string_view file) const;
  bool are_all_short();
  std::vector<SlabUse> read_slabinfo();
  std::vector<SlabUse> read_each(const std::vector<std::string>& caches) const;

  std::string root_;
  std::string folder_;
  bool walks_all_;
  // As of the last reading.
  std::optional<uint64_t> total_bytes_;
  std::vector<std::string> large_;
  std::set<std::string> too_long_to_walk_;  // the folders of caches with too many slabs to walk
};

}  // namespace kreel::recorder
