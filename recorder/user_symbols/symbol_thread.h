// Runs a ReaderPool, one batch at a time. Unlike a Worker it can be left behind, as it opens other people's
// files, and a hung file system must not keep the recorder from ending.
#pragma once

#include <thread>

#include "recorder/threads/worker.h"
#include "recorder/user_symbols/reader_pool.h"

namespace kreel {

class SymbolThread {
 public:
  struct Answer {
    ModuleKey module;
    Symbol symbol;
  };
  struct Progress {
    std::vector<Answer> answers;
    bool is_idle = false;  // then these are the batch's last
    uint64_t missed = 0;   // names given up on for lack of memory
  };

  // `inbox` is woken when there is progress to take.
  SymbolThread(size_t max_pool_bytes, size_t max_answer_bytes, Inbox& inbox);
  ~SymbolThread();

  // Only when idle.
  void start(SymbolBatch batch);
  // Waits up to `patience` for the batch to end, or for as many answers as may be held.
  Progress take(Duration patience = {});
  // Asks to be woken at the end of the batch, even if it has no answers.
  void wake_when_idle();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace kreel
