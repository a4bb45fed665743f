// What the programs say of themselves with --help.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace kreel::test {

struct HelpText {
  std::string usage;
  // From names such as "-e,--event" to their value's name, which is empty for a flag, and their meaning.
  std::map<std::string, std::pair<std::string, std::string>> options;
  std::vector<std::string> aliases;
  std::vector<std::string> examples;  // each one command line
};

// `command` is such as "kreel latency block" or "kreel-record". Throws if it gives no help.
HelpText read_help(const std::string& command);

// Those that `kreel --help` lists, then the other programs that were built.
std::vector<std::string> all_commands();

}  // namespace kreel::test
