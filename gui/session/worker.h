// A thread that does one kind of work away from the user interface. New work replaces what it was doing.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "analyzer/timeline/sheet.h"
#include "gui/look/analyzer_names.h"

class QObject;

namespace kreel::gui {

// All of it is called on the interface's thread.
class Worker {
 public:
  // Work runs on the worker's thread, so it holds copies of all that it reads. What it returns runs on the
  // interface's, unless the work was replaced or cancelled by then.
  using Then = std::function<void()>;
  using Work = std::function<Then(const timeline::Progress&)>;
  using Failed = std::function<void(const std::string& why)>;

  // `on_change` is called when it becomes busy or idle.
  Worker(std::string activity, std::function<void()> on_change);
  ~Worker();

  void start(Work work, Failed failed);
  // Tells `failed`.
  void cancel();
  // Tells nobody.
  void abandon();

  const std::string& activity() const { return activity_; }
  bool is_busy() const { return is_busy_; }
  Time reached() const { return reached_; }

 private:
  void serve();
  Then attempt(const Work& work, uint64_t turn);

  std::string activity_;
  std::function<void()> on_change_;
  std::unique_ptr<QObject> mailbox_;
  Failed failed_;
  bool is_busy_ = false;

  std::atomic<uint64_t> turn_ = 0;
  std::atomic<Time> reached_{};
  std::mutex mutex_;
  std::condition_variable wake_;
  Work waiting_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace kreel::gui
