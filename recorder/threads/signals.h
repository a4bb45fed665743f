#pragma once

#include <signal.h>

#include <optional>

#include "format/base/file.h"

namespace kreel::recorder {

// Turns the signals that matter into something to poll, for the rest of the process's life. Make it before
// any thread. A broken pipe and a file size limit then show as errors of a write.
class Signals {
 public:
  Signals();

  int descriptor() const { return fd_.get(); }
  std::optional<int> take();
  // For a child to go back to.
  const sigset_t& original_mask() const { return original_mask_; }

 private:
  sigset_t original_mask_{};
  UniqueFd fd_;
};

}  // namespace kreel::recorder
