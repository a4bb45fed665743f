// The arguments of a command that reads its trace once, in order: FILE or --live, a selection, and where to
// find symbols. When the trace comes from a pipe, Ctrl-C ends the trace and not the command.
//
//   LiveOptions input(arguments);
//   input.declare(options);  // after the command's own options and arguments
//   if (!input.parse(command, options)) return 0;
//   LiveReplay open(input, {.selectors = {"sched:sched_switch"}});
//   open.replay().run();
//   ...print the result...
//   return open.finish();
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/live/live_arguments.h"
#include "analyzer/live/recorder_process.h"
#include "analyzer/live/stop_signals.h"
#include "analyzer/replay/replay.h"
#include "format/file/write/file_sink.h"

namespace kreel::analyzer {

class LiveOptions {
 public:
  explicit LiveOptions(Arguments arguments) : arguments_(arguments), is_live_(asks_for_live(arguments)) {}

  // Options that are declared after this call appear under the help heading "Live".
  void declare(Options& options);
  // As Command::parse. `options` must outlive this.
  bool parse(const Command& command, const Options& options);

  bool is_live() const { return is_live_; }
  // The trace's path, which no output may overwrite.
  const std::string& path() const { return is_live_ ? saved_path_ : paths_.front(); }

 private:
  friend class LiveReplay;

  Arguments arguments_;
  bool is_live_;
  std::vector<std::string> paths_;
  std::string saved_path_;
  std::vector<std::string_view> output_options_{"--heatmap"};  // the options that name an output file
  SelectionOptions selection_;
  SymbolOptions symbols_;
  std::optional<LiveArguments> divided_;
};

// A replay of the FILE or, with --live, of a recorder that runs until this object is destroyed.
class LiveReplay {
 public:
  // `needs` is used only with --live, which forks, so no other thread may be running then.
  explicit LiveReplay(const LiveOptions& options, const RecordingNeeds& needs = {});

  Replay& replay() { return replay_; }
  // Call after printing the result. Stops the recorder and returns its exit status, or 0 without --live.
  int finish();

 private:
  TraceReader open_trace(const LiveOptions& options, const RecordingNeeds& needs);

  std::unique_ptr<TraceFile> saved_file_;
  std::optional<FileSink> saved_;
  std::optional<RecorderProcess> recorder_;
  std::optional<StopSignals> stop_signals_;
  TraceReader trace_;
  Replay replay_;
};

}  // namespace kreel::analyzer
