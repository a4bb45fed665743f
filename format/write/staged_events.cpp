#include "format/write/staged_events.h"

#include <algorithm>

#include "format/model/limits.h"

namespace kreel {

StagedEvents::StagedEvents(size_t capacity) {
  rows_.reserve(capacity / sizeof(Row) + 1);
  values_.reserve(capacity / sizeof(uint64_t) + limits::kSlotsPerType);
}

void StagedEvents::add(const NewEvent& event, uint32_t task, const chunk_layout::SlotOrder& order) {
  const size_t first = values_.size();
  rows_.push_back({event.time, chunk_layout::make_site(event.type, raw(event.stack)), event.cpu, task,
                   event.task->tid, static_cast<uint32_t>(first)});
  values_.insert(values_.end(), event.record.values, event.record.values + order.slots.size());
  for (size_t i = order.first_text; i < order.slots.size(); ++i) {
    uint64_t& value = values_[first + order.slots[i]];
    value = intern(event.record.strings[value]);
  }
}

uint32_t StagedEvents::intern(std::string_view text) {
  constexpr size_t kOverhead = 96;  // the string object, and its slot in the table
  if (const auto found = string_positions_.find(text); found != string_positions_.end()) return found->second;
  const auto position = static_cast<uint32_t>(strings_.size());
  string_positions_.emplace(strings_.emplace_back(text), position);
  string_memory_ += text.size() + kOverhead;
  return position;
}

void StagedEvents::sort() {
  // Rings are drained one at a time and each is nearly in order, so neither step has much to do.
  const auto by_cpu = [](const Row& a, const Row& b) { return a.cpu < b.cpu; };
  const auto by_time = [](const Row& a, const Row& b) { return a.time < b.time; };
  std::vector<size_t> runs{0};
  while (runs.back() < rows_.size()) {
    const auto first = rows_.begin() + static_cast<ptrdiff_t>(runs.back());
    runs.push_back(static_cast<size_t>(std::is_sorted_until(first, rows_.end(), by_cpu) - rows_.begin()));
  }
  const size_t count = runs.size() - 1;
  for (size_t width = 1; width < count; width *= 2) {
    for (size_t i = 0; i + width < count; i += 2 * width) {
      Row* base = rows_.data();
      std::inplace_merge(base + runs[i], base + runs[i + width], base + runs[std::min(i + 2 * width, count)],
                         by_cpu);
    }
  }
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::upper_bound(first, rows_.end(), *first, by_cpu);
    if (!std::is_sorted(first, last, by_time)) std::stable_sort(first, last, by_time);
    first = last;
  }
}

void StagedEvents::clear() {
  rows_.clear();
  values_.clear();
  string_positions_.clear();
  strings_.clear();
  string_memory_ = 0;
}

}  // namespace kreel
