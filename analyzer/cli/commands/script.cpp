// Runs a Lua script on a trace or, with --live, records the events that the script subscribes to.
#include "analyzer/query/lua/script.h"

#include <cstdio>
#include <filesystem>

#include "analyzer/cli/console.h"
#include "analyzer/cli/live_options.h"
#include "analyzer/render/output_file.h"
#include "format/base/program.h"

namespace kreel::analyzer {
namespace {

std::string existing_folder(std::string_view text) {
  if (std::error_code absent; !std::filesystem::is_directory(text, absent))
    throw UsageError("there is no folder '" + std::string(text) + "'");
  return std::string(text);
}

int replay_through(Script& script, LiveReplay& open) {
  try {
    script.run(open.replay());
  } catch (const Error&) {
    print_warnings(script.warnings());  // they may affect what the script has already printed
    throw;
  }
  print_warnings(script.warnings());
  const int recorder_status = open.finish();
  return script.exit_status().value_or(recorder_status);
}

int run_script(const Command& command, Arguments arguments) try {
  ScriptOptions settings;
  std::vector<std::string> last_words;
  LiveOptions input(arguments);
  Options options;
  options.argument("SCRIPT", "A Lua script for shark's perf module", store(settings.path));
  options.value("--arg", "TEXT", "A script argument; also works with --live", collect(settings.arguments));
  options.value("--pictures", "DIR", "Where sharkcloud writes its SVG files (default: here)",
                store(settings.picture_folder, existing_folder));
  options.trailing(last_words);
  input.declare(options);
  options.argument("[ARG...]", "Arguments for the script", nullptr);
  if (!input.parse(command, options)) return 0;
  settings.arguments.insert(settings.arguments.end(), last_words.begin(), last_words.end());
  settings.trace_path = input.path();
  refuse_to_replace("-", settings.path, "the script");
  if (input.is_live()) refuse_to_replace(input.path(), settings.path, "the script");

  Script script(std::move(settings));
  if (!input.is_live()) {
    LiveReplay open(input);
    script.evaluate(&open.replay());
    return replay_through(script, open);
  }
  script.evaluate(nullptr);
  if (script.exit_status()) return *script.exit_status();
  LiveReplay open(input, {.arguments = recorder_arguments(script.subscriptions())});
  return replay_through(script, open);
} catch (const Error&) {
  // Lua turns a write error into a plain message, so detect a closed pipe here.
  if (std::ferror(stdout) != 0 && is_stdout_pipe_closed())
    throw SystemError("cannot write standard output", EPIPE);
  throw;
}

}  // namespace

void add_script_command(std::vector<Command>& all) {
  all.push_back({.name = "script",
                 .summary = "Run a Lua script on the events (compatible with shark)",
                 .examples = "kreel script syscall_counts.lua trace.kreel\n"
                             "kreel script flame_graph.lua --live -- make",
                 .group = CommandGroup::inspect,
                 .run = run_script});
}

}  // namespace kreel::analyzer
