// Finds a process's own perf map: in its /tmp, under the id that it knows itself by. Others can write to
// /tmp, and an earlier process with the same id may have left a file there.
#pragma once

#include "format/base/file.h"
#include "recorder/sources/user_symbols/module_reader.h"

namespace kreel::recorder {

class PerfMapPlace {
 public:
  explicit PerfMapPlace(const Sighting& sighting);

  // No descriptor until the process has written its file. Works after the process has gone.
  UniqueFd open() const;

 private:
  UniqueFd folder_;
  std::string name_;
  std::optional<uid_t> owner_;  // unknown if the process was gone too soon
  int64_t started_unix_ns_ = 0;
};

}  // namespace kreel::recorder
