// `kreel record` runs kreel-record, which is a separate program so that a server does not need the analyzer.
// With --ssh it runs kreel-record on another machine.
#include <fmt/core.h>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/live/recorder_process.h"
#include "analyzer/live/remote/remote_request.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// The options part of kreel-record's help, between the usage and the examples. Empty if kreel-record is not
// installed here, as --ssh works without it.
std::string recorder_options_help() try {
  const RecorderProcess recorder(std::vector<std::string>{"--help"});
  const UniqueFd output = recorder.await_trace();
  std::string help;
  Bytes block(size_t{16} << 10);
  while (const size_t got = read_some(output.get(), block, "kreel-record's help"))
    help += as_text(block).substr(0, got);
  const size_t first = help.find("\n\n") + 2;
  return help.substr(first, help.find("Examples:") - first);
} catch (const Error&) {
  return "";
}

std::string help(const Command& command) {
  std::string text = fmt::format("{}\nUsage: kreel record [OPTIONS] [COMMAND...]\n\n{}{}Examples:\n",
                                 command.summary, recorder_options_help(), remote_options_help());
  for (const std::string_view line : split(command.examples, '\n')) text += fmt::format("  {}\n", line);
  return text;
}

int run_record(const Command& command, Arguments arguments) {
  const std::string_view only = arguments.size() == 1 ? std::string_view(arguments[0]) : "";
  if (only == "--version") {
    command.parse({}, arguments);
  } else if (only == "--help" || only == "-h") {
    print(help(command));
  } else {
    return become_recorder(arguments);
  }
  return 0;
}

}  // namespace

void add_record_command(std::vector<Command>& all) {
  all.push_back({.name = "record",
                 .summary = "Record kernel events into a trace (runs kreel-record, here or over ssh)",
                 .examples = "sudo kreel record -d 30s\n"
                             "sudo kreel record --preset malloc -o leak.kreel -- ./server\n"
                             "kreel record --ssh db1 --sudo --preset sched -a -d 10s",
                 .group = CommandGroup::record,
                 .run = run_record});
}

}  // namespace kreel::analyzer
