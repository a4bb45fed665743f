// The readers of all modules, within a bound on memory and descriptors: the least recently used give way.
#pragma once

#include "format/base/time.h"
#include "recorder/sources/user_symbols/symbol_work.h"

namespace kreel::recorder {

struct SymbolBatch {
  std::map<ModuleKey, SymbolWork::About> modules;
  bool is_tick = false;
  bool is_urgent = false;  // a trace is about to end, so nothing may be put off
};

class ReaderPool {
 public:
  using Sink = std::function<void(ModuleKey, Symbol)>;

  explicit ReaderPool(size_t max_bytes);

  // Returns how many names it has given up on.
  uint64_t run(SymbolBatch batch, const Sink& sink);

 private:
  struct Entry {
    std::unique_ptr<ModuleReader> reader;
    std::vector<uint64_t> waiting;
    bool was_asked = false;  // most modules never are, and those give way first
    uint64_t last_use = 0;
    Time rested{};  // one that was slow is left alone until then
  };

  Entry& entry_for(const Module& module);
  void answer(ModuleKey key, Entry& entry, const Sink& sink);
  size_t make_room(const Entry& user);

  size_t max_table_bytes_;
  size_t max_entries_;
  std::map<ModuleKey, Entry> entries_;
  uint64_t uses_ = 0;
  uint64_t missed_ = 0;
};

}  // namespace kreel::recorder
