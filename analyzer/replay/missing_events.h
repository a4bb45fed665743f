#pragma once

#include "analyzer/replay/replay.h"
#include "format/base/error.h"

namespace kreel::analyzer {

// Thrown when the trace lacks the events that an analysis needs. The message says how to record them.
class MissingEvents : public Error {
 public:
  // MissingEvents(replay, "scheduler events", "--preset sched -a")
  MissingEvents(const Replay& replay, std::string_view what, std::string_view recorder_arguments);

  // "kreel-record --preset sched -a"
  std::string command() const { return "kreel-record " + recorder_arguments_; }

 private:
  std::string recorder_arguments_;
};

}  // namespace kreel::analyzer
