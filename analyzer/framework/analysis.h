// An analysis is one class in one file, analyses/NAME.cpp, which also defines
//   void add_NAME_analysis(std::vector<AnalysisEntry>&)
// It prints nothing: the command line, its output formats and intervals serve it unchanged.
#pragma once

#include <memory>

#include "analyzer/replay/replay.h"
#include "analyzer/report/report.h"
#include "format/base/error.h"
#include "format/base/options.h"

namespace kreel {

class Analysis {
 public:
  virtual ~Analysis() = default;

  // Its own options. Those that every analysis takes are declared for it.
  virtual void declare(Options& /*options*/) {}

  // Resolves events and fields by name, and subscribes. `replay` outlives the analysis's use of it. Throws
  // MissingEvents if the trace cannot feed it.
  virtual void start(Replay& replay) = 0;

  // Whether results need nothing from outside the selected time, so that only that part is read.
  virtual bool needs_only_selected_time() const { return false; }

  // The results so far, as of replay.observed_end(). With -i, called for each interval and followed by
  // next_interval(); always called once when the replay is over.
  virtual Report report(Replay& replay) = 0;
  // Forgets the results that were reported, and keeps whatever is still waiting for its partner.
  virtual void next_interval() {}
};

// The trace lacks the events that an analysis needs.
class MissingEvents : public Error {
 public:
  // MissingEvents(replay, "scheduler events", "--preset sched -a")
  MissingEvents(const Replay& replay, std::string_view what, std::string_view recorder_arguments);

  // "kreel-record --preset sched -a"
  std::string command() const;
};

enum class CommandGroup : uint8_t { record, inspect, analyse, share };

struct AnalysisEntry {
  std::string name;  // the words after "kreel": "kmemleak", "latency block"
  std::vector<std::string> aliases;
  std::string summary;   // one line, without a full stop
  std::string examples;  // lines for the end of its help
  std::string preset;    // that records what it needs; may be empty
  CommandGroup group = CommandGroup::analyse;
  // With default options its report's findings are sound, so `diagnose` runs it.
  bool diagnoses = false;
  std::function<std::unique_ptr<Analysis>()> make;
};

std::vector<AnalysisEntry> all_analyses();

// Replays the trace through the analysis. `on_report` gets one report, or one for each interval, each with
// the trace's warnings before its own.
void run_analysis(Analysis& analysis, Replay& replay, std::optional<Duration> interval,
                  const std::function<void(Report)>& on_report);

}  // namespace kreel
