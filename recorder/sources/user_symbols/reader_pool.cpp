#include "recorder/sources/user_symbols/reader_pool.h"

#include <sys/resource.h>

#include <algorithm>

#include "recorder/machine/clock.h"
#include "recorder/sources/user_symbols/elf_reader.h"
#include "recorder/sources/user_symbols/jit_reader.h"

namespace kreel::recorder {
namespace {

constexpr size_t kEntryBytes = 640;
constexpr size_t kMostWaiting = 4096;

// A reader holds up to two descriptors, and most of the limit must be left for the perf events.
size_t descriptors_to_spare() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<size_t>(limit.rlim_cur / 8, 1);
}

}  // namespace

ReaderPool::ReaderPool(size_t max_bytes, Allowance share)
    : share_(std::move(share)),
      max_table_bytes_(max_bytes * 3 / 4),
      max_entries_(std::min({max_bytes / 4 / kEntryBytes, descriptors_to_spare(), kMostEntries})) {}

ReaderPool::Entry& ReaderPool::entry_for(const Module& module) {
  if (!entries_.contains(module.key) && entries_.size() >= max_entries_) {
    const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) {
      return std::pair(entry.second.was_asked, entry.second.last_use);
    });
    missed_ += oldest->second.waiting.size();
    entries_.erase(oldest);
  }
  Entry& entry = entries_[module.key];
  if (!entry.reader && module.kind == ModuleKind::jit) entry.reader = std::make_unique<JitReader>(module);
  if (!entry.reader) entry.reader = std::make_unique<ElfReader>(module);
  entry.last_use = ++uses_;
  return entry;
}

// Returns the bytes that `user` may use: at least half of the limit, unless the others cannot free theirs.
size_t ReaderPool::make_room(const Entry& user) {
  std::vector<Entry*> others;
  size_t used = 0;
  for (auto& [key, entry] : entries_) {
    if (&entry == &user || entry.reader->memory() == 0) continue;
    others.push_back(&entry);
    used += entry.reader->memory();
  }
  std::ranges::sort(others, {}, &Entry::last_use);
  for (auto other = others.begin(); other != others.end() && used > max_table_bytes_ / 2; ++other) {
    used -= (*other)->reader->memory();
    (*other)->reader->free_memory();
    used += (*other)->reader->memory();
  }
  return std::max(max_table_bytes_ - std::min(used, max_table_bytes_), max_table_bytes_ / 16);
}

void ReaderPool::answer(ModuleKey key, Entry& entry, const Sink& sink) {
  const Duration before = thread_cpu_time();
  std::vector<uint64_t> offsets = std::exchange(entry.waiting, {});
  std::ranges::sort(offsets);
  entry.reader->answer(offsets, make_room(entry), [&](Symbol symbol) { sink(key, std::move(symbol)); });
  missed_ += entry.reader->take_missed();
  // A symbol table too large to keep, or a long perf map, is read repeatedly. The first read of a table that
  // is kept is costly too, but says nothing about the next.
  const Duration cost = thread_cpu_time() - before;
  const bool is_first = std::exchange(entry.answered, now()) == Time{};
  entry.is_slow = cost > std::chrono::milliseconds(2) && !is_first;
  if (entry.is_slow) rested_ = std::max(rested_, now()) + share_.time_to_earn(cost);
}

// Names must reach the file before a crash can lose them, so none waits for long.
bool ReaderPool::may_answer(const Entry& entry) const {
  return !entry.is_slow || now() >= std::min(rested_, entry.answered + std::chrono::seconds(30));
}

uint64_t ReaderPool::run(SymbolBatch batch, const Sink& sink) {
  // Open the files first, as their processes may be about to exit.
  for (const auto& [key, request] : batch.modules) {
    if (!request.sighting) continue;
    entry_for(request.module).reader->see(request.module, *request.sighting, [&, id = key](Symbol symbol) {
      sink(id, std::move(symbol));
    });
  }
  for (const auto& [key, request] : batch.modules) {
    if (request.offsets.empty()) continue;
    Entry& entry = entry_for(request.module);
    entry.was_asked = true;
    entry.waiting.insert(entry.waiting.end(), request.offsets.begin(), request.offsets.end());
    if (may_answer(entry) || entry.waiting.size() > kMostWaiting) answer(key, entry, sink);
  }
  for (auto item = entries_.begin(); (batch.is_tick || batch.is_urgent) && item != entries_.end();) {
    Entry& entry = item->second;
    const bool stays = !batch.is_tick || entry.reader->tick();
    const bool may_work = batch.is_urgent || !stays || may_answer(entry);
    if (may_work && (!entry.waiting.empty() || entry.reader->has_news())) answer(item->first, entry, sink);
    item = stays ? std::next(item) : entries_.erase(item);
  }
  return std::exchange(missed_, 0);
}

}  // namespace kreel::recorder
