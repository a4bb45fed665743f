// An analysis is one class in one file, analyses/SUBJECT/NAME_command.cpp, which also defines
//   void add_NAME_analysis(std::vector<AnalysisEntry>&)
// It prints nothing: the command line, its output formats and intervals serve it unchanged.
#pragma once

#include <memory>

#include "analyzer/replay/missing_events.h"
#include "analyzer/results/report.h"
#include "format/base/error.h"
#include "format/base/options.h"

namespace kreel::analyzer {

// Something that should not wait for the report. A live run prints it, and --snapshot saves the time around.
struct Alert {
  enum class Kind : uint8_t {
    outlier,  // over --than
    warning,  // a fault, which may still be building up
    update,   // more about a warning that was announced before
  };

  Kind kind = Kind::outlier;
  Time start{};
  Time end{};           // or the present, if it goes on
  std::string summary;  // one line, without the time: "dd (4211) waited 31.2 ms for CPU 1"
};

// What --live asks the recorder for, besides what the user does.
struct RecordingNeeds {
  std::string preset;  // the user's --preset takes its place, as does -e if the command has that option
  std::vector<std::string> selectors;
  std::vector<std::string> arguments;  // other options of kreel-record
};

class Analysis {
 public:
  virtual ~Analysis() = default;

  // Its own options. Those that every analysis takes are declared for it.
  virtual void declare(Options& /*options*/) {}

  // For --live, if its options change what must be recorded. `needs` comes with its entry's preset.
  virtual void adjust(RecordingNeeds& /*needs*/) const {}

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

  // Whether, with its options, it calls announce(). --snapshot is refused otherwise.
  virtual bool announces() const { return false; }
  // Announces what no single event shows, as of replay.observed_end(). Called several times a second of the
  // trace, if anybody listens.
  virtual void look_for_alerts(Replay& /*replay*/) {}
  // Before start().
  void on_alert(std::function<void(const Alert&)> listener) { listener_ = std::move(listener); }
  // Before start(), by a caller that will read only the report's findings and warnings.
  void want_only_findings() { wants_only_findings_ = true; }

 protected:
  // Then its facts and tables may stay empty, where that saves time.
  bool wants_only_findings() const { return wants_only_findings_; }
  // Ask before making an Alert: in the replay of a file, mostly nobody listens.
  bool has_listener() const { return listener_ != nullptr; }
  // For selected results only, as they happen.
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
  std::string preset;    // that records what it needs; may be empty
  CommandGroup group = CommandGroup::analyse;
  // With default options its report's findings are sound, so `diagnose` runs it.
  bool diagnoses = false;
  // Live and in a terminal, each report is drawn over the last. Without -i that is the results so far, so
  // report() is then called again and again without next_interval().
  bool redraws = false;
  std::function<std::unique_ptr<Analysis>()> make;
};

std::vector<AnalysisEntry> all_analyses();

// Replays the trace through the analysis. `on_report` gets one report, or one for each interval, each with
// the trace's warnings before its own.
void run_analysis(Analysis& analysis, Replay& replay, std::optional<Duration> interval,
                  const std::function<void(Report)>& on_report);

}  // namespace kreel::analyzer
