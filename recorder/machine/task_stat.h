// The `stat` file of a process or a thread in /proc.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "format/base/ids.h"

namespace kreel::recorder {

// Numbered as in proc(5). Times are in clock ticks.
enum class StatField : uint8_t {
  parent = 4,
  flags = 9,
  user_time = 14,
  system_time = 15,
  reaped_user_time = 16,
  reaped_system_time = 17,
  priority = 18,  // the nice value plus 20; reads as 0 for a real-time task
  threads = 20,
  start_time = 22,
  resident_pages = 24,
  stack_start = 28,  // 0 or 1 if it is hidden
  processor = 39,
  real_time_priority = 40,
  policy = 41,
};

class TaskStat {
 public:
  explicit TaskStat(const std::string& path);

  // If the task has exited, everything is empty or 0.
  bool exists() const { return state_ != 0; }
  const std::string& name() const { return name_; }
  char state() const { return state_; }
  uint64_t operator[](StatField field) const { return numbers_[raw(field)]; }

 private:
  std::string name_;
  char state_ = 0;
  std::array<uint64_t, raw(StatField::policy) + 1> numbers_{};
};

}  // namespace kreel::recorder
