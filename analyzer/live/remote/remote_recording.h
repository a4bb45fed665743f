#pragma once

#include "analyzer/live/remote/remote_request.h"

namespace kreel::analyzer {

// Runs the recorder through ssh and saves its trace on this machine. Returns the recorder's exit status.
// SIGINT, SIGTERM and SIGHUP stay blocked after it returns.
int record_remotely(const RemoteRequest& request);

}  // namespace kreel::analyzer
