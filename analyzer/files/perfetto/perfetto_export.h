// A trace in Perfetto's protobuf format, written as it is replayed.
#pragma once

#include <span>

#include "analyzer/render/output_file.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Runs the replay, and returns all warnings. `selectors` choose the events that are shown one by one. The
// default is every sample except switches and wakeups, which the scheduling tracks already show.
Warnings export_perfetto(Replay& replay, std::span<const std::string> selectors, bool with_stacks,
                         const OutputFile& file);

}  // namespace kreel::analyzer
