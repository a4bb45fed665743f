// Puts into the trace the names of the user functions that its stacks touch. The drain thread only consults a
// cache; what is not there is read on another thread, and follows its events by a moment.
#pragma once

#include "recorder/sources/extension.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// `max_memory` is that of the whole recorder, if it was chosen.
std::unique_ptr<Extension> make_user_symbols(std::optional<uint64_t> max_memory, Inbox& inbox);

}  // namespace kreel::recorder
