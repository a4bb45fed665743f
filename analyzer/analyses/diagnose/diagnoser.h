// Runs every analysis that diagnoses, in one pass. Others may subscribe to the same replay.
//
//   Diagnoser diagnoser(replay);
//   replay.run();
//   const Diagnosis diagnosis = diagnoser.diagnosis();
#pragma once

#include <functional>
#include <memory>

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

struct Alert;
class Analysis;
class Evidence;
class MemoryTrends;
class Replay;
class WakerChains;

class Diagnoser {
 public:
  // Subscribes. An analysis that the trace cannot feed becomes a check that did not run.
  explicit Diagnoser(Replay& replay);
  ~Diagnoser();

  // As of Replay::observed_end().
  Diagnosis diagnosis();
  // Forgets what has been found so far.
  void next_interval();

  // As those of an Analysis, for all of them.
  void on_alert(const std::function<void(const Alert&)>& listener);
  void look_for_alerts();

 private:
  struct Member {
    Check check;
    std::unique_ptr<Analysis> analysis;
    std::unique_ptr<Evidence> evidence;
  };

  Replay& replay_;
  std::vector<Member> members_;
  std::unique_ptr<MemoryTrends> memory_;  // each null if the trace cannot feed it
  std::unique_ptr<WakerChains> chains_;
  Time interval_begin_{};
};

}  // namespace kreel::analyzer
