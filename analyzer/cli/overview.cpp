#include "analyzer/cli/overview.h"

#include <fmt/core.h>

#include <array>

namespace kreel::analyzer {
namespace {

constexpr std::array<std::pair<CommandGroup, std::string_view>, 4> kGroups{
    {{CommandGroup::record, "Record"},
     {CommandGroup::inspect, "Look inside"},
     {CommandGroup::analyse, "Find the fault"},
     {CommandGroup::share, "Share and convert"}}};

constexpr std::string_view kIntroduction =
    R"(kreel replays recordings of the Linux kernel, to find leaks, latency and lockups.

Usage: kreel COMMAND [OPTIONS] FILE|-
       kreel ANALYSIS [OPTIONS] --live [RECORDER OPTIONS] [-- COMMAND]
)";

constexpr std::string_view kExamples = R"(
Examples:
  sudo kreel record -d 30s                          # scheduling, lockups, CPU samples and counters
  kreel diagnose trace.kreel                        # what is wrong, in plain words
  sudo kreel record --preset kmemleak -a -d 30s     # allocations and frees
  kreel kmemleak trace.kreel                        # what was never freed, by stack
  sudo kreel latency runqueue --live -i 1s          # waits for a CPU, as they happen
  kreel redact -o public.kreel trace.kreel          # a copy for a bug report

'kreel help COMMAND' shows a command's options, and 'kreel --version' the version.
)";

}  // namespace

std::string list_commands(std::span<const Command> commands) {
  std::string text;
  for (const Command& command : commands) text += fmt::format("  {:<18}{}\n", command.name, command.summary);
  return text;
}

std::string overview(std::span<const Command> commands) {
  std::string text(kIntroduction);
  for (const auto& [group, heading] : kGroups) {
    text += fmt::format("\n{}:\n", heading);
    for (const Command& command : commands) {
      if (command.group == group) text += list_commands({&command, 1});
    }
  }
  return text + std::string(kExamples);
}

std::string family_overview(std::string_view word, std::span<const Command> family) {
  std::string text = fmt::format("Usage: kreel {} KIND [OPTIONS] FILE|-\n\nKinds:\n{}\nExamples:\n", word,
                                 list_commands(family));
  for (const Command& command : family)
    text += fmt::format("  {}\n", command.examples.substr(0, command.examples.find('\n')));
  return text;
}

}  // namespace kreel::analyzer
