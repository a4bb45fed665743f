#include "recorder/user_symbols/symbol_thread.h"

#include <utility>

namespace kreel {

struct SymbolThread::Shared {
  void run(ReaderPool& pool) {
    const ReaderPool::Sink sink = [this](ModuleKey module, Symbol symbol) { add(module, std::move(symbol)); };
    for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [this] { return batch || inbox == nullptr; });
      if (inbox == nullptr) return;
      SymbolBatch taken = *std::exchange(batch, std::nullopt);
      lock.unlock();
      const uint64_t newly_missed = pool.run(std::move(taken), sink);
      lock.lock();
      missed += newly_missed;
      is_idle = true;
      if (std::exchange(is_awaited, false) || !answers.empty()) wake();
      changed.notify_all();
    }
  }

  void add(ModuleKey module, Symbol symbol) {
    std::unique_lock lock(mutex);
    if (is_full()) {
      wake();
      changed.notify_all();
      changed.wait(lock, [this] { return !is_full() || inbox == nullptr; });
    }
    if (inbox == nullptr) return;
    answer_bytes += memory_of(symbol);
    answers.push_back({module, std::move(symbol)});
  }

  bool is_full() const { return answer_bytes >= max_answer_bytes; }
  void wake() const {
    if (inbox != nullptr) inbox->post([] {});
  }

  std::mutex mutex;
  std::condition_variable changed;
  Inbox* inbox = nullptr;  // null once the thread is to end
  std::optional<SymbolBatch> batch;
  bool is_idle = true;
  bool is_awaited = false;
  std::vector<Answer> answers;
  uint64_t missed = 0;
  size_t answer_bytes = 0;
  size_t max_answer_bytes = 0;
};

SymbolThread::SymbolThread(size_t max_pool_bytes, size_t max_answer_bytes, Inbox& inbox)
    : shared_(std::make_shared<Shared>()) {
  shared_->inbox = &inbox;
  shared_->max_answer_bytes = max_answer_bytes;
  thread_ = std::thread([shared = shared_, max_pool_bytes] {
    ReaderPool pool(max_pool_bytes);
    shared->run(pool);
  });
}

SymbolThread::~SymbolThread() {
  std::unique_lock lock(shared_->mutex);
  shared_->inbox = nullptr;
  const bool is_idle = shared_->is_idle;
  lock.unlock();
  shared_->changed.notify_all();
  is_idle ? thread_.join() : thread_.detach();
}

void SymbolThread::start(SymbolBatch batch) {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->batch = std::move(batch);
    shared_->is_idle = false;
  }
  shared_->changed.notify_all();
}

SymbolThread::Progress SymbolThread::take(Duration patience) {
  std::unique_lock lock(shared_->mutex);
  if (patience > Duration::zero())
    shared_->changed.wait_for(lock, patience, [this] { return shared_->is_idle || shared_->is_full(); });
  if (shared_->is_full()) shared_->changed.notify_all();
  shared_->answer_bytes = 0;
  return {std::exchange(shared_->answers, {}), shared_->is_idle, std::exchange(shared_->missed, 0)};
}

void SymbolThread::wake_when_idle() {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->is_idle) return shared_->wake();
  shared_->is_awaited = true;
}

}  // namespace kreel
