// Finds a process's perf map: in its own /tmp, under its pid in its own namespace. The file must be checked,
// as other users can write to /tmp, and an earlier process with the same pid may have left one there.
#pragma once

#include "format/base/file.h"
#include "recorder/sources/user_symbols/module_reader.h"

namespace kreel::recorder {

class PerfMapPlace {
 public:
  explicit PerfMapPlace(const Sighting& sighting);

  // Returns no descriptor until the process has written its file. Works after the process has exited.
  UniqueFd open() const;

 private:
  UniqueFd folder_;
  std::string name_;
  std::optional<uid_t> owner_;  // unknown if the process was gone too soon
  int64_t started_unix_ns_ = 0;
};

}  // namespace kreel::recorder
