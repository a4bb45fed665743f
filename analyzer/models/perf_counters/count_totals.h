// Adds up the readings of counted events, for each event and CPU.
#pragma once

#include <map>

#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"
#include "format/model/count_notes.h"

namespace kreel::analyzer {

// What some readings prove.
struct Count {
  // Scaled up to the whole time, where the event had a hardware counter for only part of it. Nothing if it
  // never had one.
  std::optional<uint64_t> value;
  uint64_t raw = 0;
  double per_second = 0;
  double enabled_ns = 0;
  double running_ns = 0;
  bool is_partial = false;  // some CPU or time went uncounted, so the true figure may be higher

  bool is_estimate() const { return running_ns < enabled_ns; }
  double running_percent() const { return is_estimate() ? 100 * running_ns / enabled_ns : 100; }
  // Adds another CPU's.
  void add(const Count& other);
};

struct EventCounts {
  const EventType* type = nullptr;
  std::string event;  // "cycles:u"
  std::string label;  // its alias, or else the event with its filter; no two are alike
  Count total;
  std::map<Cpu, Count> by_cpu;  // empty if it followed its tasks everywhere
};

// The types of a trace that hold readings.
std::vector<const EventType*> count_types(const TraceInfo& info);

class CountTotals {
 public:
  // Subscribes. A reading counts if its time and CPU are selected.
  CountTotals(Replay& replay, std::vector<const EventType*> types);
  CountTotals(const CountTotals&) = delete;
  CountTotals& operator=(const CountTotals&) = delete;

  // One for each type, in their order.
  std::vector<EventCounts> counts() const;
  void clear();

  bool empty() const { return !covered_; }
  // The time that the readings cover, which is seldom quite the selected one.
  std::vector<Fact> facts() const;
  Warnings warnings() const;

 private:
  struct Sum {
    uint64_t raw = 0;
    double scaled = 0;  // of the readings in which it ran
    double enabled_ns = 0;
    double enabled_unrun_ns = 0;  // of the others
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
