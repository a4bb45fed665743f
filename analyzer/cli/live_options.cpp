#include "analyzer/cli/live_options.h"

#include <filesystem>

#include "analyzer/files/open/open_trace.h"
#include "analyzer/render/output_file.h"
#include "format/file/read/pipe_source.h"

namespace kreel::analyzer {
namespace {

constexpr std::string_view kNotes =
    R"(With --live there is no FILE. kreel-record runs with the preset that this command needs, until Ctrl-C, -d
or the end of '-- COMMAND'. This command's options keep their meaning, and all others go to the recorder:
  -a, -C, -p, -t, -G   choose what is recorded, while --cpu, --pid and --comm choose among the results
  -g, -d, -F, -m, ...  as in 'kreel record --help'; --preset replaces this command's preset
  -e, --filter         if this command has -e: the events to record and analyse, instead of the preset;
                       otherwise: events to record in addition to the preset

)";

// Checks an output path before recording. Failing only at the end would lose an unsaved recording.
void check_output(const std::string& path, const std::string& saved_path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  // Do not test a named pipe: opening and closing it would send its reader end-of-file.
  if (path == "-" || fs::is_other(path, ignored)) return;
  const OutputFile trial(path, "");
  const auto place = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name, ignored), ignored);
  };
  if (!saved_path.empty() && place(path) == place(saved_path))
    throw UsageError(path + " is where the trace is saved; name another file for the output");
}

}  // namespace

void LiveOptions::declare(Options& options) {
  if (!is_live_) declare_files(options, paths_);
  selection_.declare(options);
  symbols_.declare(options);
  if (options.has("-o")) output_options_.insert(output_options_.end(), {"-o", "--output"});
  options.group("Live");
  options.flag("--live", "Record and analyse at once, without a file", [](std::string_view) {});
  const auto save = [this](std::string_view path) {
    if (!is_live_) throw UsageError("it saves the trace that --live records; results go to standard output");
    if (path.empty() || path == "-") throw UsageError("name a file for the trace");
    saved_path_ = path;
  };
  options.value("--save", "OUT", "With --live: also save the trace in this file", save);
  if (!options.has("-o")) options.value("-o,--output", "OUT", "With --live: the same as --save", save);
}

bool LiveOptions::parse(const Command& command, const Options& options) {
  if (!is_live_) return command.parse(options, arguments_, kNotes);
  return command.parse(options, divided_.emplace(arguments_, options).for_command(), kNotes);
}

LiveReplay::LiveReplay(const LiveOptions& options, const RecordingNeeds& needs)
    : trace_(open_trace(options, needs)),
      replay_(trace_, options.selection_.apply(trace_), options.symbols_) {
  PipeSource* pipe = trace_.pipe();
  if (pipe == nullptr) return;
  if (!stop_signals_) pipe->end_when_readable(stop_signals_.emplace(std::nullopt).deadline());
  if (saved_file_) pipe->copy_to(saved_.emplace(*saved_file_, std::nullopt));
}

TraceReader LiveReplay::open_trace(const LiveOptions& options, const RecordingNeeds& needs) {
  if (!options.is_live()) return analyzer::open_trace(options.paths_);
  for (const std::string_view name : options.output_options_) {
    for (const std::string& path : options.divided_->values_of(name)) check_output(path, options.saved_path_);
  }
  if (!options.saved_path_.empty()) saved_file_ = open_trace_file(options.saved_path_, false);
  recorder_.emplace(options.divided_->for_recorder(needs));
  stop_signals_.emplace(recorder_->pid());
  return {recorder_->await_trace(), "the recording"};
}

int LiveReplay::finish() {
  if (!recorder_) return 0;
  if (trace_.status().end_unknown) {
    recorder_->stop();
    while (trace_.pipe()->next()) {
    }
  }
  if (saved_file_) saved_file_->sync();
  return recorder_->wait();
}

}  // namespace kreel::analyzer
