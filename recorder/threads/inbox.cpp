#include "recorder/threads/inbox.h"

#include <sys/eventfd.h>

#include <utility>

#include "format/base/error.h"

namespace kreel::recorder {

Inbox::Inbox() : wakeup_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wakeup_) throw SystemError("cannot make an event descriptor");
}

void Inbox::post(Reply reply) {
  {
    const std::lock_guard lock(mutex_);
    replies_.push_back(std::move(reply));
  }
  eventfd_write(wakeup_.get(), 1);
}

std::vector<Reply> Inbox::take() {
  eventfd_t count = 0;
  eventfd_read(wakeup_.get(), &count);
  const std::lock_guard lock(mutex_);
  return std::exchange(replies_, {});
}

}  // namespace kreel::recorder
