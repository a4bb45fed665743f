// The help texts that list commands. Each command's own help is generated from its options.
#pragma once

#include "analyzer/cli/command.h"

namespace kreel::analyzer {

// For `kreel --help`.
std::string overview(std::span<const Command> commands);

// The help for a word such as "latency", which is the first word of several commands.
std::string family_overview(std::string_view word, std::span<const Command> family);

// One line for each command, with its summary.
std::string list_commands(std::span<const Command> commands);

}  // namespace kreel::analyzer
