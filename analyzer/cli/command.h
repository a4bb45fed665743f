// A command that is not an analysis is one file, commands/NAME.cpp, which defines
//   void add_NAME_command(std::vector<Command>&)
#pragma once

#include <span>

#include "analyzer/analyses/common/analysis.h"

namespace kreel::analyzer {

using Arguments = std::span<const std::string>;

// Declares the argument FILE, which may be repeated.
inline void declare_files(Options& options, std::vector<std::string>& paths) {
  options.argument("FILE...", "The trace, a folder of traces, or - for standard input", collect(paths));
}

struct Command {
  std::string name;
  std::vector<std::string> aliases;
  std::string summary;
  std::string examples;
  CommandGroup group = CommandGroup::analyse;
  // Gets the words after the command's name, and returns the exit status.
  std::function<int(const Command&, Arguments)> run;

  // Parses the arguments and runs the options' setters. Returns false if it printed the help instead.
  // In the help, `notes` come before the examples.
  bool parse(const Options& options, Arguments arguments, std::string_view notes = "") const;
};

std::vector<Command> all_commands();

}  // namespace kreel::analyzer
