// An analysis is one class in one file, analyses/SUBJECT/NAME_command.cpp, which also defines
//   void add_NAME_analysis(std::vector<AnalysisEntry>&)
// It prints nothing. It returns a Report, and the command line handles output formats and intervals.
#pragma once

#include <memory>

#include "analyzer/replay/missing_events.h"
#include "analyzer/results/report.h"
#include "format/base/error.h"
#include "format/base/options.h"

namespace kreel::analyzer {

// A problem to announce before the report. A live run prints it, and --snapshot saves the events around it.
struct Alert {
  enum class Kind : uint8_t {
    outlier,  // a measurement above the limit of --than
    warning,  // a fault, which may still be going on
    update,   // more about a warning that was announced before
  };

  Kind kind = Kind::outlier;
  Time start{};
  Time end{};           // the current time, if it has not ended
  std::string summary;  // one line, without the time: "dd (4211) waited 31.2 ms for CPU 1"
};

// What --live tells the recorder to record, in addition to the user's own options.
struct RecordingNeeds {
  std::string preset;  // replaced by the user's --preset, or by -e if the command has that option
  std::vector<std::string> selectors;
  std::vector<std::string> arguments;  // other options of kreel-record
};

class Analysis {
 public:
  virtual ~Analysis() = default;

  // Declares the options of this analysis. The command line adds those that all analyses share.
  virtual void declare(Options& /*options*/) {}

  // For --live: override this if options change what to record. `needs` starts with the entry's preset.
  virtual void adjust(RecordingNeeds& /*needs*/) const {}

  // Looks up events and fields by name, and subscribes to them. `replay` stays valid while the analysis runs.
  // Throws MissingEvents if the trace lacks the events that it needs.
  virtual void start(Replay& replay) = 0;

  // Whether the results depend only on events in the selected time. If so, the rest of the trace is not read.
  virtual bool needs_only_selected_time() const { return false; }

  // What its counts and sums are if the recorder left out some of its events to stay within a budget.
  virtual Accuracy accuracy_with_omissions() const { return Accuracy::lower_bound; }

  // The results so far, as of replay.observed_end(). With -i, called for each interval and followed by
  // next_interval(); always called once when the replay is over.
  virtual Report report(Replay& replay) = 0;
  // Forgets the reported results, but keeps the events that are still waiting to be paired.
  virtual void next_interval() {}
  // What the command exits with after its last report, unless it fails.
  virtual int exit_status() const { return 0; }

  // Whether the analysis calls announce() with its current options. If not, --snapshot is refused.
  virtual bool announces() const { return false; }
  // Announces problems that no single event shows, as of replay.observed_end(). If there is a listener, this
  // is called several times for each second of the trace.
  virtual void look_for_alerts(Replay& /*replay*/) {}
  // Call this before start().
  void on_alert(std::function<void(const Alert&)> listener) { listener_ = std::move(listener); }
  // Call this before start() if you will read only the report's findings and warnings.
  void want_only_findings() { wants_only_findings_ = true; }

 protected:
  // If true, the analysis may leave its facts and tables empty to save time.
  bool wants_only_findings() const { return wants_only_findings_; }
  // Check this before building an Alert. The replay of a file usually has no listener.
  bool has_listener() const { return listener_ != nullptr; }
  // Call this as soon as a problem is seen, but only if it matches the user's selection.
  void announce(const Alert& alert) const {
    if (listener_) listener_(alert);
  }

 private:
  std::function<void(const Alert&)> listener_;
  bool wants_only_findings_ = false;
};

enum class CommandGroup : uint8_t { record, inspect, analyse, share };

struct AnalysisEntry {
  std::string name;  // the words after "kreel": "kmemleak", "latency block"
  std::vector<std::string> aliases;
  std::string summary;   // one line, without a full stop
  std::string examples;  // lines for the end of its help
  std::string preset;    // the preset that records the events it needs; may be empty
  CommandGroup group = CommandGroup::analyse;
  // Whether `diagnose` runs it. Its findings must then be reliable with the default options.
  bool diagnoses = false;
  // With --live in a terminal, each report is drawn over the previous one. Without -i, each shows the results
  // so far, so report() is called repeatedly without next_interval().
  bool redraws = false;
  std::function<std::unique_ptr<Analysis>()> make;
};

std::vector<AnalysisEntry> all_analyses();

// Replays the trace through the analysis. `on_report` gets one report, or one for each interval, each with
// the trace's warnings before its own.
void run_analysis(Analysis& analysis, Replay& replay, std::optional<Duration> interval,
                  const std::function<void(Report)>& on_report);

}  // namespace kreel::analyzer
