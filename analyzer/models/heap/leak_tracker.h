// Finds memory leaks, for any analysis or view:
//
//   LeakTracker& tracker = replay.model<LeakTracker>(LeakOptions{});
//   replay.run();
//   for (const Leak& leak : tracker.summarize().leaks) draw(leak.stack, leak.bytes, leak.curve);
#pragma once

#include <memory>

#include "analyzer/models/heap/leaks.h"
#include "analyzer/replay/replay.h"
#include "format/base/options.h"

namespace kreel::analyzer {

struct LeakOptions {
  std::vector<std::string> allocs;  // selectors; see find_memory_events
  std::vector<std::string> frees;
  std::optional<Duration> min_age;
  // Also the objects that were followed only until a burst ended. By themselves, those prove no leak.
  bool with_bursts = false;

  // --alloc, --free and --min-age.
  void declare(Options& options);
  bool operator==(const LeakOptions&) const = default;
};

class LeakTracker {
 public:
  // For Replay::model. The selection applies to allocations, never to frees. Throws MissingEvents or
  // UsageError.
  LeakTracker(Replay& replay, const LeakOptions& options);
  ~LeakTracker();

  // The objects that have not been freed by the time that the replay has reached.
  LeakSummary summarize();
  // The size of all unfreed objects, whatever the selection. Cheap enough to call at every event.
  uint64_t outstanding_bytes() const;
  // Sets the one handler of selected allocations. For a sampled one, `bytes` includes those that it stands
  // for.
  void on_allocation(
      std::function<void(const EventType& type, Time time, StackId stack, double bytes)> handler);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::analyzer
