#pragma once

#include <optional>
#include <string>

#include "format/model/task.h"

namespace kreel::analyzer {

struct OomKill {
  Task victim;
  uint64_t resident_bytes = 0;
  bool is_at_limit = false;
  std::string limited;  // the path of the cgroup that was at its limit
  std::string cgroup;   // the victim's
};

// Reads the victims of the out-of-memory killer from the kernel's messages.
class OomMessages {
 public:
  // Call it for every message, in order. It gives a kill at the last message about it.
  std::optional<OomKill> read(std::string_view message);

 private:
  std::string summary_;  // the line before the kill, which the kernel prints in several pieces
};

// One message from which OomMessages reads this kill.
std::string to_message(const OomKill& kill);

}  // namespace kreel::analyzer
