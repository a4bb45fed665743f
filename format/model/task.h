#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

class Cgroup;

// A task's name: up to 15 arbitrary bytes, stored inline.
class Comm {
 public:
  Comm() = default;
  explicit Comm(std::string_view name) {
    name = name.substr(0, std::min(name.find('\0'), bytes_.size() - 1));
    name.copy(bytes_.data(), name.size());
  }

  std::string_view view() const { return bytes_.data(); }
  bool operator==(const Comm& other) const {
    return std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0;
  }

 private:
  std::array<char, 16> bytes_{};
};

// A thread as it was at one moment: a rename, an exec or a move to another cgroup gives another Task with the
// same tid and birth. Small enough to copy.
struct Task {
  Pid pid = Pid::unknown;
  Tid tid = Tid::unknown;
  // The time of the fork, or 0 if that was not recorded. Tells apart tasks that reuse a tid.
  Time birth{};
  Comm comm;               // empty if unknown
  bool is_32_bit = false;  // known to run a 32-bit program, which has other system call numbers
  // Null if unknown. It lives as long as the TraceReader or the ProcessTable entry that the task came from.
  const Cgroup* cgroup = nullptr;

  bool operator==(const Task&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Task& task) {
    return Hash::combine(std::move(hash), task.pid, task.tid, to_ns(task.birth), task.comm.view(),
                         task.is_32_bit, task.cgroup);
  }
};

}  // namespace kreel
