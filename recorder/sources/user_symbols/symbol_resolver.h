// Runs a ReaderPool on a worker, one batch at a time. The worker opens arbitrary files, so it is abandoned at
// exit if it is busy: a hung file system must not keep the recorder from ending.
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
    bool is_idle = false;  // the batch is done, and these are its last answers
    uint64_t missed = 0;   // names given up on for lack of memory
  };

  // `inbox` is woken when there is progress to take.
  SymbolResolver(size_t max_pool_bytes, size_t max_answer_bytes, Allowance share, Inbox& inbox);
  ~SymbolResolver();

  // Call this only when the previous batch is done.
  void start(SymbolBatch batch);
  // Waits up to `patience` for the batch to end, or for the buffer of answers to fill.
  Progress take(Duration patience = {});
  // Wakes the inbox at the end of the batch, even if there are no answers.
  void wake_when_idle();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
  Worker worker_;
};

}  // namespace kreel::recorder
