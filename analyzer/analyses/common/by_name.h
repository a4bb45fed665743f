// Runs an analysis for a program, as the command line would with --json.
#pragma once

#include "analyzer/analyses/common/analysis.h"

namespace kreel::analyzer {

// Sorted.
std::vector<std::string> analysis_names();

// Parses arguments that a program has given. Throws UsageError, also for --help.
void parse_for_program(const Options& options, std::string_view command,
                       std::span<const std::string> arguments);

// `open` gives the trace once the arguments have been parsed. `poll` is called now and then, and may throw.
std::string analyse_by_name(
    std::string_view name, std::span<const std::string> arguments, const std::function<TraceReader()>& open,
    const std::function<void()>& poll = [] {});

}  // namespace kreel::analyzer
