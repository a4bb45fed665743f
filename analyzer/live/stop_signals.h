#pragma once

#include <signal.h>

#include <array>
#include <optional>

#include "format/base/file.h"

namespace kreel::analyzer {

// While one of these lives, the first SIGINT, SIGTERM or SIGHUP ends the trace in place of the program, so
// that the result is printed. A second ends the program at once. There can be only one at a time.
class StopSignals {
 public:
  // The first signal is passed on to `recorder`. Without one, the pipe's writer has probably had the signal
  // too, and gets a few seconds to end the trace.
  explicit StopSignals(std::optional<pid_t> recorder);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // Becomes readable when those seconds are over.
  int deadline() const { return timer_.get(); }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

  UniqueFd timer_;
  std::array<struct sigaction, kSignals.size()> original_{};
};

}  // namespace kreel::analyzer
