#pragma once

#include <poll.h>

#include "recorder/drain/drain.h"
#include "recorder/session/destination.h"
#include "recorder/session/setup.h"
#include "recorder/session/task_states.h"

namespace kreel {

// A recording from its first event to its last frame: the drain thread's loop.
class Recording {
 public:
  // Enables the events and lets the command run.
  explicit Recording(Setup& setup);
  ~Recording();

  // Returns the recorder's exit status.
  int run();

 private:
  TraceInfo begin();
  std::unique_ptr<Destination> make_destination();
  TraceWriter make_writer();
  MappingListener mapping_listener();
  void announce();

  void step(Time latest);
  void wait(Time until);
  void handle_signals();
  void do_chores(Time now);
  void advance(Time now);
  void flush();
  bool step_until(const std::function<bool()>& is_done, std::optional<Duration> patience = std::nullopt);

  void finish();
  void summarize(Time end);

  Setup& setup_;
  const RecorderOptions& options_;
  ProcessTable processes_;
  TaskSeeder seeder_;
  std::unique_ptr<Destination> destination_;
  Time enabled_{};
  TraceWriter writer_;
  SampleReader samples_;
  Coverage coverage_;
  Drain drain_;
  std::optional<TaskStates> task_states_;

  std::vector<pollfd> watched_;
  std::vector<Time> extensions_due_;
  Time drained_{};
  Time next_flush_{};
  std::optional<Time> stop_asked_;
  bool is_finished_ = false;  // the last frame has been written
};

}  // namespace kreel
