// The readers of all modules. To bound memory and descriptors, the least recently used are evicted.
#pragma once

#include "recorder/sources/allowance.h"
#include "recorder/sources/user_symbols/symbol_work.h"

namespace kreel::recorder {

struct SymbolBatch {
  std::map<ModuleKey, SymbolWork::Request> modules;
  bool is_tick = false;
  bool is_urgent = false;  // a trace is about to end, so nothing may be put off
};

class ReaderPool {
 public:
  static constexpr size_t kMostEntries = 2048;

  using Sink = std::function<void(ModuleKey, Symbol)>;

  // `share` limits the work that can be put off.
  ReaderPool(size_t max_bytes, Allowance share);

  // Returns how many names it has given up on.
  uint64_t run(SymbolBatch batch, const Sink& sink);

 private:
  struct Entry {
    std::unique_ptr<ModuleReader> reader;
    std::vector<uint64_t> waiting;
    bool was_asked = false;  // most modules are never asked for a name, and are evicted first
    uint64_t last_use = 0;
    Time answered{};
    bool is_slow = false;  // its last answer was costly, so the next must wait until the pool has rested
  };

  Entry& entry_for(const Module& module);
  void answer(ModuleKey key, Entry& entry, const Sink& sink);
  size_t make_room(const Entry& user);
  bool may_answer(const Entry& entry) const;

  const Allowance share_;
  Time rested_{};  // when the slow readers' work so far has been paid for
  size_t max_table_bytes_;
  size_t max_entries_;
  std::map<ModuleKey, Entry> entries_;
  uint64_t uses_ = 0;
  uint64_t missed_ = 0;
};

}  // namespace kreel::recorder
