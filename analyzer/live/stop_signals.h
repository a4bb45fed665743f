#pragma once

#include <signal.h>

#include <array>
#include <optional>

#include "format/base/file.h"

namespace kreel::analyzer {

// While this object exists, the first SIGINT, SIGTERM or SIGHUP ends the trace instead of the program, so
// that the result is still printed. A second signal ends the program at once. Only one may exist at a time.
class StopSignals {
 public:
  // The first signal is forwarded to `recorder`. If there is no recorder, the pipe's writer has probably
  // received the signal too, and gets a grace period of 5 s to end the trace.
  explicit StopSignals(std::optional<pid_t> recorder);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // A file descriptor that becomes readable when the grace period is over.
  int deadline() const { return timer_.get(); }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

  UniqueFd timer_;
  std::array<struct sigaction, kSignals.size()> original_{};
};

}  // namespace kreel::analyzer
