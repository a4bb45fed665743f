#pragma once

#include <optional>

#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// The group "descriptors": the kernel's open files, and the descriptors that hold them, in all and for the
// processes that have most. Files that no descriptor holds are the sign of a leaked reference. Descriptors
// are counted only when the number of files has changed, and each sample gives both as of that time.
class DescriptorCounts {
 public:
  // The most entries of /proc that one count reads. Before Linux 6.2, each descriptor is one.
  static constexpr size_t kMostEntries = 12'000;

  explicit DescriptorCounts(std::string root) : root_(std::move(root)) {}

  void operator()(CounterValues& values);

 private:
  void count(uint64_t files);

  std::string root_;
  std::optional<uint64_t> files_;  // at the last count
  CounterValues last_;
};

}  // namespace kreel::recorder
