// Runs a ReaderPool on a worker, one batch at a time. It opens other people's files, and a hung file system must
// not keep the recorder from ending.
#pragma once

#include "recorder/sources/user_symbols/reader_pool.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {

class SymbolResolver {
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
  SymbolResolver(size_t max_pool_bytes, size_t max_answer_bytes, Inbox& inbox);
  ~SymbolResolver();

  // Only when idle.
  void start(SymbolBatch batch);
  // Waits up to `patience` for the batch to end, or for as many answers as may be held.
  Progress take(Duration patience = {});
  // Asks to be woken at the end of the batch, even if it has no answers.
  void wake_when_idle();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Worker worker_;
};

}  // namespace kreel::recorder
