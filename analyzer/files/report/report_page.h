// One HTML page about a trace, which needs no network and no other file.
//
//   ReportPage page(replay);
//   replay.run();
//   const std::string html = page.draw();
#pragma once

#include "analyzer/analyses/diagnose/diagnoser.h"
#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/files/report/html_page.h"
#include "analyzer/models/annotations/annotations.h"
#include "analyzer/models/system_counters/counter_series.h"
#include "analyzer/models/time/causes.h"

namespace kreel::analyzer {

class ReportPage {
 public:
  // Subscribes to the events for each part of the page that this trace supports.
  explicit ReportPage(Replay& replay);

  std::string draw();

 private:
  using Section = PageSection;

  void add_profiler(ProfileKind kind);
  void add_analyses();
  Section profile_section(Profiler& profiler) const;
  Section note_section() const;
  Section why_section() const;
  Section latency_section() const;
  Section trace_section() const;
  std::vector<Section> sections();
  std::string heading() const;

  Replay& replay_;
  Diagnoser diagnoser_;
  const Annotations& annotations_;
  const CauseFinder* causes_ = nullptr;
  std::vector<std::unique_ptr<Profiler>> profilers_;
  // Includes analyses that failed to start, because the replay may already hold their callbacks.
  std::vector<std::unique_ptr<Analysis>> analyses_;
  std::vector<LatencyAnalysis*> latencies_;
  Analysis* info_ = nullptr;
  std::optional<CounterCollector> counters_;
};

}  // namespace kreel::analyzer
