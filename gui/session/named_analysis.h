// The library's analyses, run as the command line would run them.
#pragma once

#include "analyzer/analyses/common/analysis.h"
#include "gui/look/analyzer_names.h"
#include "gui/session/session.h"

namespace kreel::gui {

// `name` is the command, such as "latency block", and `arguments` are its options. Throws UsageError.
std::unique_ptr<Analysis> make_analysis(std::string_view name,
                                        const std::vector<std::string>& arguments = {});

// Runs the analysis, reading only the time range `read` of the trace.
Report analyse(Analysis& analysis, const OpenTrace& trace, const Selection& selection,
               const timeline::Progress& progress, TimeRange read = {});

}  // namespace kreel::gui
