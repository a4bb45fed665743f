// Adds up the readings of counted events, for each event and CPU.
#pragma once

#include <map>

#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"
#include "format/model/count_notes.h"

namespace kreel::analyzer {

// The total of some readings of one event.
struct Count {
  // Scaled up if the event had a hardware counter only part of the time. Empty if it never had one.
  std::optional<uint64_t> value;
  uint64_t raw = 0;
  double per_second = 0;
  double enabled_ns = 0;
  double running_ns = 0;
  bool is_partial = false;  // some CPU or time went uncounted, so the true figure may be higher

  bool is_estimate() const { return running_ns < enabled_ns; }
  double running_percent() const { return is_estimate() ? 100 * running_ns / enabled_ns : 100; }
  // Adds the count of another CPU.
  void add(const Count& other);
};

struct EventCounts {
  const EventType* type = nullptr;
  std::string event;  // "cycles:u"
  std::string label;  // its alias, or else the event with its filter; no two are alike
  Count total;
  std::map<Cpu, Count> by_cpu;  // empty if the event was counted per task, not per CPU
};

// The types of a trace that hold readings.
std::vector<const EventType*> count_types(const TraceInfo& info);

class CountTotals {
 public:
  // Subscribes to the replay. A reading counts if its time and CPU are selected.
  CountTotals(Replay& replay, std::vector<const EventType*> types);
  CountTotals(const CountTotals&) = delete;
  CountTotals& operator=(const CountTotals&) = delete;

  // One for each type, in their order.
  std::vector<EventCounts> counts() const;
  void clear();

  bool empty() const { return !covered_; }
  // The time that the readings cover, which usually differs a little from the selected time.
  std::vector<Fact> facts() const;
  Warnings warnings() const;

 private:
  struct Sum {
    uint64_t raw = 0;
    double scaled = 0;  // from the readings in which the counter ran
    double enabled_ns = 0;
    double enabled_unrun_ns = 0;  // from the other readings
    double running_ns = 0;
    double span_ns = 0;
    bool is_partial = false;

    void add(const CountReading& reading);
    Count count() const;
  };

  void read(size_t position, const Event& event);

  Replay& replay_;
  std::vector<const EventType*> types_;
  std::vector<std::string> labels_;
  std::vector<std::map<Cpu, Sum>> sums_;
  std::optional<TimeRange> covered_;
  std::optional<Time> notes_missing_until_;
  bool lacks_cpus_ = false;
};

}  // namespace kreel::analyzer
