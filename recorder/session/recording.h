#pragma once

#include <poll.h>

#include "recorder/control/status.h"
#include "recorder/flight/memory_output.h"
#include "recorder/flight/snapshots.h"
#include "recorder/output/destination.h"
#include "recorder/session/budget_keeper.h"
#include "recorder/session/setup.h"
#include "recorder/sources/drain/drain.h"
#include "recorder/sources/waits/task_states.h"

namespace kreel::recorder {

// Runs a recording from start to end. Its loop runs on the main thread, which is called the drain thread.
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
  TaskListener task_listener();
  TaskChanges::Options change_options();
  void announce();

  void step(Time latest);
  size_t wait(Time until);

  void run_due_work(Time now);
  void note_missed_names(Time now);
  void advance(Time now);
  bool is_flush_due(Time now);
  void flush();
  bool step_until(const std::function<bool()>& is_done, std::optional<Duration> patience = std::nullopt);

  void list_tasks(Time now);
  void finish();
  void settle(Time end);
  void write_end(Time end);
  void summarize(Time end);

  void ask_to_stop();
  void handle_signals();
  void handle_request(const ControlRequest& request, const Respond& respond);
  void add_mark(Time time, std::string_view text);
  void ask_for_snapshot(Time time, std::string_view cause, const Respond& respond);
  void notice_triggers();
  void take_snapshot_if_due(Time now);
  void take_snapshot(Time end);
  Status status();
  void update_status(Time now);

  Setup& setup_;
  const RecorderOptions& options_;
  ProcessTable processes_;
  std::optional<BudgetKeeper> budget_;  // set once the rest is; the seeder's listener asks for it earlier
  TaskCgroups cgroups_;
  TaskSeeder seeder_;
  MemoryOutput* memory_output_ = nullptr;  // the destination, with --flight
  std::optional<Snapshots> snapshots_;
  std::optional<Time> stop_asked_;
  std::optional<Time> first_stop_signal_;
  bool snapshot_signalled_ = false;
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
  uint64_t flushes_ = 0;  // TraceWriter::flushes() as last seen
  bool is_flush_put_off_ = false;
  Time next_status_{};
  RateMeter rate_;
  uint64_t outputs_replaced_ = 0;
  bool awaits_new_segment_ = false;  // the output needs one to begin its new file
  std::vector<Respond> waiting_for_stop_;
  bool has_looked_for_snapshot_ = false;
  bool is_finished_ = false;  // the last frame has been written
};

}  // namespace kreel::recorder
