#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "format/base/file.h"

namespace kreel::recorder {

// A function that another thread hands to the drain thread to call.
using Reply = std::function<void()>;

class Inbox {
 public:
  Inbox();

  // From any thread.
  void post(Reply reply);
  // Polls readable while there is something to take.
  int descriptor() const { return wakeup_.get(); }
  std::vector<Reply> take();

 private:
  UniqueFd wakeup_;
  std::mutex mutex_;
  std::vector<Reply> replies_;
};

}  // namespace kreel::recorder
