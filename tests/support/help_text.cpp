#include "support/help_text.h"

#include <filesystem>
#include <stdexcept>

#include "format/base/strings.h"
#include "support/process.h"

namespace kreel::test {
namespace {

// With each line that continues another joined to it: an example after a backslash, and the meaning of an
// option whose names fill their column.
std::vector<std::string> help_lines(const std::string& command) {
  const Outcome outcome = shell(command + " --help");
  if (outcome.status != 0 || !outcome.err.empty()) throw std::runtime_error(command + ": " + outcome.err);
  std::vector<std::string> lines;
  for (const std::string_view line : split(outcome.out, '\n')) {
    if (lines.empty() || !line.starts_with("   ")) {
      lines.emplace_back(line);
      continue;
    }
    if (lines.back().ends_with('\\')) lines.back().pop_back();
    lines.back() += "  " + std::string(trim(line));
  }
  return lines;
}

void add_option(std::string_view line, HelpText& help) {
  // Names that just fit have one space after them.
  constexpr size_t kMeaningColumn = 30;
  const size_t end = line.find("  ", 2) != std::string_view::npos ? line.find("  ", 2) : kMeaningColumn;
  const auto term = split(trim(line.substr(0, end)), ' ');
  help.options[std::string(term[0])] = {std::string(term.size() > 1 ? term[1] : ""),
                                        std::string(trim(line.substr(end)))};
}

}  // namespace

HelpText read_help(const std::string& command) {
  HelpText help;
  std::string heading;
  for (const std::string& line : help_lines(command)) {
    if (line.starts_with("Usage: ")) help.usage = line.substr(line.find(' ') + 1);
    if (line.starts_with("Also named '")) help.aliases.emplace_back(split(line, '\'')[1]);
    if (line.empty()) heading.clear();
    if (!line.starts_with(' ')) {
      // Notes are prose, of which a line may end in a colon too.
      if (heading.empty()) heading = line;
    } else if (heading == "Examples:") {
      help.examples.emplace_back(trim(line));
    } else if (heading.ends_with(':') && line.starts_with("  -")) {
      add_option(line, help);
    }
  }
  return help;
}

std::vector<std::string> all_commands() {
  std::vector<std::string> commands;
  for (const std::string& line : help_lines("kreel")) {
    if (line == "Examples:") break;
    if (line.starts_with("  ")) commands.push_back("kreel " + line.substr(2, line.find("  ", 2) - 2));
  }
  for (const char* program : {"kreel-record", "kreel-gui"}) {
    if (std::filesystem::exists(program_path(program))) commands.emplace_back(program);
  }
  return commands;
}

}  // namespace kreel::test
