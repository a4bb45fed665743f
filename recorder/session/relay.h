#pragma once

namespace kreel::recorder {

// For --relayed: sends this process SIGTERM when its standard input ends, which is how `kreel record --ssh`
// asks it to stop and how it learns that the connection has gone. A command gets /dev/null as its input.
void stop_when_input_ends();

}  // namespace kreel::recorder
