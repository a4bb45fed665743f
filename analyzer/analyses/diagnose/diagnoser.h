// Runs all analyses that have AnalysisEntry::diagnoses set, in one pass. Other code may share the replay.
//
//   Diagnoser diagnoser(replay);
//   replay.run();
//   const Diagnosis diagnosis = diagnoser.diagnosis();
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

struct Alert;
class Analysis;
class CheckInput;
class DiagnosisOfFiles;
class IncidentFinder;
class MemoryTrends;
class Replay;
class WakerChains;

class Diagnoser {
 public:
  // Subscribes to `replay`. An analysis whose events are missing is reported as a check that did not run.
  explicit Diagnoser(Replay& replay);
  ~Diagnoser();

  // As of Replay::observed_end().
  Diagnosis diagnosis();
  // Forgets what has been found so far.
  void next_interval();

  // These forward to the methods of the same name in every Analysis, and also announce incidents.
  void on_alert(const std::function<void(const Alert&)>& listener);
  void look_for_alerts();

 private:
  struct Member {
    Check check;
    std::unique_ptr<Analysis> analysis;
    std::unique_ptr<CheckInput> evidence;
  };

  void add_incidents(Diagnosis& diagnosis, std::vector<Fault>& findings);
  void announce_incidents();

  Replay& replay_;
  std::unique_ptr<DiagnosisOfFiles> files_;  // if there are several, it does all the work
  std::vector<Member> members_;
  std::unique_ptr<MemoryTrends> memory_;  // each is null if the trace lacks its events
  std::unique_ptr<WakerChains> chains_;
  std::unique_ptr<IncidentFinder> incidents_;
  Time interval_begin_{};
  std::function<void(const Alert&)> listener_;
  Time next_look_{};
  std::map<std::pair<FindingKind, std::string>, Time> announced_;  // when each incident last went on
};

}  // namespace kreel::analyzer
