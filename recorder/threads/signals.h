#pragma once

#include <signal.h>

#include <optional>

#include "format/base/file.h"

namespace kreel::recorder {

// Blocks the signals that the recorder handles, for the rest of the process's life, and delivers them through
// a descriptor. Construct it before any thread. SIGPIPE and SIGXFSZ then show as failed writes.
class Signals {
 public:
  Signals();

  int descriptor() const { return fd_.get(); }
  std::optional<int> take();
  // The signal mask for a child to restore.
  const sigset_t& original_mask() const { return original_mask_; }

 private:
  sigset_t original_mask_{};
  UniqueFd fd_;
};

}  // namespace kreel::recorder
