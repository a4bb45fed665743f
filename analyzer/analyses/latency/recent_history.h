// Keeps the latest events and CPU spans, to show what happened during an outlier once it has ended. A pipe
// cannot be read twice, so they are collected during the replay, and the oldest are dropped.
#pragma once

#include <deque>

#include "analyzer/analyses/latency/measurement.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/replay/event_match.h"
#include "analyzer/replay/event_text/print_format.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

struct Detail {
  struct Line {
    Moment at;  // has a stack only for a CPU sample, which has no useful fields
    const EventType* type = nullptr;
    std::string text;
  };
  struct Holder {
    Task task;
    Duration held{};
  };

  // The first and the last few, if there were many.
  std::vector<Line> lines;
  size_t omitted_lines = 0;
  bool lacks_beginning = false;  // the earliest events had already been dropped
  std::vector<Holder> holders;   // the tasks that ran on the outlier's last CPU, longest first

  Table holder_table(Duration whole) const;
  Table event_table(Replay& replay, Time start) const;
};

class RecentHistory {
 public:
  // Subscribes to `events`. Construct it before the measuring code subscribes, so that it sees the end event.
  RecentHistory(Replay& replay, std::vector<EventMatch> events);
  void watch(Scheduler& scheduler);

  // What happened on the measurement's CPUs, or in its task.
  Detail during(const Measurement& measurement) const;

 private:
  struct Held {
    Time begin, end;
    Cpu cpu;
    TaskSerial serial;
    Task task;
  };

  void remember(const Event& event, const PrintFormat& format);
  std::vector<Detail::Holder> holders(Cpu cpu, Time begin, Time end) const;

  Replay& replay_;
  const Scheduler* scheduler_ = nullptr;
  std::deque<Detail::Line> lines_;
  size_t text_bytes_ = 0;
  Time forgotten_until_ = Time::min();
  std::deque<Held> spans_;
};

}  // namespace kreel::analyzer
