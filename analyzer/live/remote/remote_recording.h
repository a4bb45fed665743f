#pragma once

#include "analyzer/live/remote/remote_request.h"

namespace kreel::analyzer {

// Runs the recorder through ssh and keeps its trace here. Returns the recorder's exit status. Takes over the
// process's SIGINT, SIGTERM and SIGHUP for good.
int record_remotely(const RemoteRequest& request);

}  // namespace kreel::analyzer
