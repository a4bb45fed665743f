// The help that lists commands. Each command's own comes from its options.
#pragma once

#include "analyzer/cli/command.h"

namespace kreel::analyzer {

// For `kreel --help`.
std::string overview(std::span<const Command> commands);

// For a word such as "latency", which only begins the names of these commands.
std::string family_overview(std::string_view word, std::span<const Command> family);

// A line for each, with its summary.
std::string list_commands(std::span<const Command> commands);

}  // namespace kreel::analyzer
