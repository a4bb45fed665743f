// A background thread for one kind of work. Starting new work cancels the work in progress.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "analyzer/timeline/track_tile.h"
#include "gui/look/analyzer_names.h"

class QObject;

namespace kreel::gui {

// Call its methods on the GUI thread, except for deliver_early().
class Worker {
 public:
  // Work runs on the worker's thread, so it must hold copies of all that it reads. The function that it
  // returns then runs on the GUI thread, unless the work has been replaced or cancelled.
  using Continuation = std::function<void()>;
  using Work = std::function<Continuation(const timeline::Progress&)>;
  using Failed = std::function<void(const std::string& why)>;

  // `on_change` is called when the worker becomes busy or idle.
  Worker(std::string activity, std::function<void()> on_change);
  ~Worker();

  void start(Work work, Failed failed);
  // For the work to call, on its own thread: runs `then` on the GUI thread while the work goes on.
  void deliver_early(Continuation then);
  // Stops the work and calls its `failed` callback.
  void cancel();
  // Stops the work without calling `failed`.
  void abandon();

  const std::string& activity() const { return activity_; }
  bool is_busy() const { return is_busy_; }
  Time reached() const { return reached_; }

 private:
  void serve();
  Continuation attempt(const Work& work, uint64_t generation);

  std::string activity_;
  std::function<void()> on_change_;
  std::unique_ptr<QObject> mailbox_;
  Failed failed_;
  bool is_busy_ = false;

  std::atomic<uint64_t> generation_ = 0;
  uint64_t running_ = 0;  // the generation of the work in progress; only for the worker's thread
  std::atomic<Time> reached_{};
  std::mutex mutex_;
  std::condition_variable wake_;
  Work waiting_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace kreel::gui
