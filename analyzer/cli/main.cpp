// Finds the command that the first words name.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/overview.h"
#include "format/base/program.h"
#include "format/base/strings.h"
#include "format/base/version.h"

namespace kreel::analyzer {
namespace {

const Command* find(const std::vector<Command>& commands, const std::string& name) {
  const auto found = std::ranges::find_if(commands, [&](const Command& command) {
    return command.name == name || std::ranges::find(command.aliases, name) != command.aliases.end();
  });
  return found == commands.end() ? nullptr : &*found;
}

// Prints what --help or --version asks for. False if `word` is neither.
bool answer(std::string_view word, const std::string& help) {
  if (word != "--help" && word != "-h" && word != "--version") return false;
  print(word == "--version" ? fmt::format("kreel {}\n", version()) : help);
  return true;
}

// Handles a family of commands, such as "latency", when `second` does not name one of its members.
void answer_for_family(const std::string& first, std::string_view second,
                       const std::vector<Command>& family) {
  if (answer(second, family_overview(first, family))) return;
  std::vector<std::string> kinds;
  for (const Command& command : family) kinds.push_back(command.name.substr(first.size() + 1));
  if (const auto nearest = second.empty() ? std::nullopt : nearest_name(second, kinds))
    throw UsageError(
        fmt::format("unknown command '{0} {1}'; did you mean '{0} {2}'?", first, second, *nearest));
  const std::string list = list_commands(family);
  throw UsageError("'" + first + "' needs a second word, one of:\n" + list.substr(0, list.size() - 1));
}

UsageError unknown_command(const std::string& word, const std::vector<Command>& commands) {
  std::vector<std::string> names{"help", "--help", "--version"};
  for (const Command& command : commands) {
    names.insert(names.end(), {std::string(split(command.name, ' ').front()), command.name});
    names.insert(names.end(), command.aliases.begin(), command.aliases.end());
  }
  const std::string hint = did_you_mean(word, names);
  return UsageError("unknown command '" + word + "'" + (hint.empty() ? "; 'kreel --help' lists them" : hint));
}

int dispatch(Arguments arguments) {
  std::vector<Command> commands = all_commands();
  std::ranges::sort(commands, {}, &Command::name);
  if (arguments.empty()) throw UsageError("name a command\n" + overview(commands));
  const std::string& first = arguments[0];
  if (first == "help") {
    std::vector<std::string> words(arguments.begin() + 1, arguments.end());
    words.emplace_back("--help");
    return dispatch(words);
  }
  if (answer(first, overview(commands))) return 0;

  const std::string second = arguments.size() > 1 ? arguments[1] : "";
  if (const Command* command = find(commands, first + " " + second))
    return command->run(*command, arguments.subspan(2));
  if (const Command* command = find(commands, first)) return command->run(*command, arguments.subspan(1));

  std::vector<Command> family = commands;
  std::erase_if(family, [&](const Command& command) { return !command.name.starts_with(first + " "); });
  if (family.empty()) throw unknown_command(first, commands);
  answer_for_family(first, second, family);
  return 0;
}

}  // namespace
}  // namespace kreel::analyzer

int main(int argc, char** argv) { return kreel::run_program("kreel", argc, argv, kreel::analyzer::dispatch); }
