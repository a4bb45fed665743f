// Stores the names of the user functions that appear in the trace's stacks. The drain thread only consults a
// cache. Other names are read on a worker, and are written shortly after their events.
#pragma once

#include "recorder/sources/allowance.h"
#include "recorder/sources/extension.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

// `max_memory` is the value of --max-memory, if it was given. `share` limits repeated reads of large files.
std::unique_ptr<Extension> make_user_symbols(std::optional<uint64_t> max_memory, Allowance share,
                                             Inbox& inbox);

}  // namespace kreel::recorder
