// A Lua script in the dialect of shark's perf module, run on a replay. docs/reference/lua.md describes what
// it sees.
//
//   Script script({.path = "count.lua"});
//   script.evaluate(&replay);
//   script.run(replay);
//
// The script writes its own output, through the C library's stdout.
#pragma once

#include "analyzer/query/lua/subscription.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

struct ScriptOptions {
  std::string path;
  std::vector<std::string> arguments;
  std::string picture_folder;  // empty: the current one
  std::string trace_path;      // which no picture may replace
};

// A failure of the script is thrown as an Error that gives its line.
class Script {
 public:
  explicit Script(ScriptOptions options);
  ~Script();

  // Runs the main chunk, in which the script subscribes. `replay` is null if recording has yet to begin.
  void evaluate(const Replay* replay);
  std::span<const Subscription> subscriptions() const;
  // Runs the replay, and then the script's on_end functions. Throws MissingEvents.
  void run(Replay& replay);

  // What the script gave to os.exit, which ends it at once.
  std::optional<int> exit_status() const;
  // Warnings about the trace and the script, as far as run() got.
  const Warnings& warnings() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::analyzer
