// What one call of perf.on asks for, and how to record it.
#pragma once

#include "analyzer/replay/selection.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {

// Which frames e.callchain has.
struct ChainParts {
  bool kernel = false;
  bool user = false;

  bool any() const { return kernel || user; }
  bool operator==(const ChainParts&) const = default;
};

struct Subscription {
  std::string place;  // "count.lua:12"
  std::vector<EventSelector> events;
  ChainParts chain;
  // An empty list restricts nothing.
  std::vector<Pid> pids;
  std::vector<Pid> tids;
  std::vector<Cpu> cpus;
  uint64_t ring_pages = 0;  // 0: the recorder chooses

  // Takes one of shark's options, once `events` is set. Throws UsageError.
  void set_option(std::string_view name, std::string_view value);

  bool has_target() const { return !pids.empty() || !tids.empty() || !cpus.empty(); }
  bool targets(const Event& event) const;
};

bool is_glob(const EventSelector& event);

// The kreel-record options for these subscriptions. A recording has one target, so they name the narrowest
// that covers all the subscriptions. Replay then filters the events for each one.
std::vector<std::string> recorder_arguments(std::span<const Subscription> subscriptions);

}  // namespace kreel::analyzer
