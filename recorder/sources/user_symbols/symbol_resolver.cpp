#include "recorder/sources/user_symbols/symbol_resolver.h"

#include <condition_variable>
#include <utility>

namespace kreel::recorder {

struct SymbolResolver::Shared {
  void run(SymbolBatch batch) {
    const uint64_t newly_missed = pool.run(
        std::move(batch), [this](ModuleKey module, Symbol symbol) { add(module, std::move(symbol)); });
    const std::scoped_lock lock(mutex);
    missed += newly_missed;
    is_idle = true;
    if (std::exchange(is_awaited, false) || !answers.empty()) wake();
    changed.notify_all();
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

  ReaderPool pool;  // only the worker touches it
  const size_t max_answer_bytes;
  Inbox* inbox;  // null once the resolver is gone
  std::mutex mutex;
  std::condition_variable changed;
  bool is_idle = true;
  bool is_awaited = false;
  std::vector<Answer> answers;
  uint64_t missed = 0;
  size_t answer_bytes = 0;
};

SymbolResolver::SymbolResolver(size_t max_pool_bytes, size_t max_answer_bytes, Allowance share, Inbox& inbox)
    : shared_(new Shared{ReaderPool(max_pool_bytes, std::move(share)), max_answer_bytes, &inbox}) {}

SymbolResolver::~SymbolResolver() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->inbox = nullptr;
  shared_->changed.notify_all();
}

void SymbolResolver::start(SymbolBatch batch) {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_idle = false;
  }
  worker_.start([shared = shared_, batch = std::make_shared<SymbolBatch>(std::move(batch))] {
    shared->run(std::move(*batch));
  });
}

SymbolResolver::Progress SymbolResolver::take(Duration patience) {
  std::unique_lock lock(shared_->mutex);
  if (patience > Duration::zero())
    shared_->changed.wait_for(lock, patience, [this] { return shared_->is_idle || shared_->is_full(); });
  if (shared_->is_full()) shared_->changed.notify_all();
  shared_->answer_bytes = 0;
  return {std::exchange(shared_->answers, {}), shared_->is_idle, std::exchange(shared_->missed, 0)};
}

void SymbolResolver::wake_when_idle() {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->is_idle) return shared_->wake();
  shared_->is_awaited = true;
}

}  // namespace kreel::recorder
