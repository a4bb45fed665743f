// Finds the command that the first words name.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "format/base/program.h"
#include "format/base/strings.h"
#include "format/base/version.h"

namespace kreel {
namespace {

std::string list(const std::vector<Command>& commands, const std::function<bool(const Command&)>& include) {
  std::string text;
  for (const Command& command : commands) {
    if (include(command)) text += fmt::format("  {:<18}{}\n", command.name, command.summary);
  }
  return text;
}

std::string overview(const std::vector<Command>& commands) {
  constexpr std::array<std::pair<CommandGroup, std::string_view>, 4> kGroups{
      {{CommandGroup::record, "Record"},
       {CommandGroup::inspect, "Look inside"},
       {CommandGroup::analyse, "Find the fault"},
       {CommandGroup::share, "Share"}}};
  std::string text =
      "kreel replays recordings of the Linux kernel, to find leaks, latency and lockups.\n\n"
      "Usage: kreel COMMAND [OPTIONS] FILE|-\n"
      "       kreel ANALYSIS [OPTIONS] --live [RECORDER OPTIONS] [-- COMMAND]\n";
  for (const auto& group : kGroups) {
    const std::string rows =
        list(commands, [&](const Command& command) { return command.group == group.first; });
    if (!rows.empty()) text += fmt::format("\n{}:\n{}", group.second, rows);
  }
  return text +
         "\nExamples:\n"
         "  sudo kreel record --preset kmemleak -a -d 30s\n"
         "  kreel kmemleak trace.kreel\n"
         "  sudo kreel latency runqueue --live -i 1s\n"
         "\n'kreel COMMAND --help' shows a command's options.\n";
}

const Command* find(const std::vector<Command>& commands, const std::string& name) {
  const auto found = std::ranges::find_if(commands, [&](const Command& command) {
    return command.name == name || std::ranges::find(command.aliases, name) != command.aliases.end();
  });
  return found == commands.end() ? nullptr : &*found;
}

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h"; }

int dispatch(Arguments arguments) {
  std::vector<Command> commands = all_commands();
  std::ranges::sort(commands, {}, &Command::name);
  if (arguments.empty()) throw UsageError("name a command\n" + overview(commands));
  const std::string& first = arguments[0];
  if (first == "help" && arguments.size() > 1) {
    std::vector<std::string> words(arguments.begin() + 1, arguments.end());
    words.emplace_back("--help");
    return dispatch(words);
  }
  if (first == "help" || asks_for_help(first) || first == "--version") {
    print(first == "--version" ? fmt::format("kreel {}\n", version()) : overview(commands));
    return 0;
  }

  const std::string two_words = arguments.size() > 1 ? first + " " + arguments[1] : first;
  if (const Command* command = arguments.size() > 1 ? find(commands, two_words) : nullptr) {
    return command->run(*command, arguments.subspan(2));
  }
  if (const Command* command = find(commands, first)) return command->run(*command, arguments.subspan(1));

  const std::string kinds =
      list(commands, [&](const Command& command) { return command.name.starts_with(first + " "); });
  if (!kinds.empty()) {
    if (arguments.size() < 2 || !asks_for_help(arguments[1])) {
      throw UsageError("'" + first + "' needs a second word, one of:\n" + kinds.substr(0, kinds.size() - 1));
    }
    print(kinds);
    return 0;
  }
  std::vector<std::string> names;
  for (const Command& command : commands) names.emplace_back(split(command.name, ' ').front());
  const std::string hint = did_you_mean(first, names);
  throw UsageError("unknown command '" + first + "'" + (hint.empty() ? "; 'kreel --help' lists them" : hint));
}

}  // namespace
}  // namespace kreel

int main(int argc, char** argv) { return kreel::run_program("kreel", argc, argv, kreel::dispatch); }
