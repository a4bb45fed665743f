// Runs kreel's built-in analyses inside your program.
#pragma once

#include <kreel/trace.h>

namespace kreel::v1 {

// "kmemleak", "latency runqueue", "lockup", "diagnose", ...
KREEL_API std::vector<std::string> analysis_names();

// Returns the JSON object that `kreel NAME --json ARGUMENTS` prints. The arguments are the analysis's own
// options and those that select results or find symbols, such as {"--than", "10ms", "--cpu", "1"}. Writes no
// file. Throws Error, for example if the trace lacks the events that the analysis needs.
KREEL_API std::string analyse_to_json(const Trace& trace, std::string_view name,
                                      const std::vector<std::string>& arguments = {});

}  // namespace kreel::v1
