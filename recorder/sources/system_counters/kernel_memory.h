// The kernel's memory, beyond what /proc/meminfo and /proc/slabinfo show directly.
#pragma once

#include <optional>

#include "recorder/sources/system_counters/counter_source.h"

namespace kreel::recorder {

// The group "kernel": the pages that no other counter explains, socket buffers, and objects that pin memory.
void read_kernel_memory(const std::string& root, CounterValues& values);

// Gives "FUNCTION.bytes" for the functions that hold most, from /proc/vmallocinfo or /proc/allocinfo. Those
// files are long, so each is read only once the memory that it describes has changed by 1 MiB, and only up to
// a limit.
class AllocatingFunctions {
 public:
  enum class File : uint8_t { vmallocinfo, allocinfo };
  static constexpr size_t kMostLines = 12'000;

  AllocatingFunctions(std::string root, File file) : root_(std::move(root)), file_(file) {}

  void operator()(CounterValues& values);

 private:
  void read();

  std::string root_;
  File file_;
  std::optional<int64_t> level_;  // of the memory, when the file was read
  bool was_too_long_ = false;
  CounterValues last_;
};

}  // namespace kreel::recorder
