#pragma once

#include <string>
#include <vector>

#include "format/base/ids.h"

namespace kreel::recorder {

// Visits all processes in turn, a few at a time, so that no single reading is costly.
class ProcessRota {
 public:
  explicit ProcessRota(std::string root) : root_(std::move(root)) {}

  // The newest processes that have started since the last call, and the next few of the others. The first
  // call gives many more.
  std::vector<Pid> next();
  // "/proc/PID/NAME"
  std::string file(Pid pid, std::string_view name) const;
  // As of the last call, sorted.
  const std::vector<Pid>& all() const { return all_; }

 private:
  std::string root_;
  std::vector<Pid> all_;
  size_t position_ = 0;
};

}  // namespace kreel::recorder
