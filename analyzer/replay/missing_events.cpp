#include "analyzer/replay/missing_events.h"

#include <fmt/core.h>

#include "analyzer/replay/import_warnings.h"

namespace kreel::analyzer {

MissingEvents::MissingEvents(const Replay& replay, std::string_view what, std::string_view recorder_arguments)
    : Error(fmt::format("{}{} has no {}; record them with:\n  kreel-record {}",
                        perf_data::missing_formats_advice(replay.info().settings), replay.trace().name(),
                        what, recorder_arguments)),
      recorder_arguments_(recorder_arguments) {}

}  // namespace kreel::analyzer
