#include "format/file/write/staged_events.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "format/base/error.h"
#include "format/base/limits.h"

namespace kreel {
namespace {

// An interrupt can put a few events ahead of an earlier one, so where time steps back, only the overlapping
// rows are merged. That would be quadratic for events in random order, so those get a full sort instead.
void sort_by_time(std::span<const StagedEvents::Row> rows, std::span<uint32_t> positions,
                  std::span<const uint32_t> stretch_ends) {
  const auto by_time = [&](uint32_t a, uint32_t b) { return rows[a].time < rows[b].time; };
  size_t merged = 0;
  for (size_t i = 1; i < stretch_ends.size(); ++i) {
    const auto middle = positions.begin() + stretch_ends[i - 1];
    if (!by_time(*middle, middle[-1])) continue;
    const auto first = std::upper_bound(positions.begin(), middle, *middle, by_time);
    const auto last = std::lower_bound(middle, positions.begin() + stretch_ends[i], middle[-1], by_time);
    merged += static_cast<size_t>(last - first);
    if (merged > 4 * positions.size()) return std::stable_sort(positions.begin(), positions.end(), by_time);
    std::inplace_merge(first, middle, last, by_time);
  }
}

}  // namespace

void check_time_and_cpu(Time time, Cpu cpu) {
  if (!TimeRange{}.contains(time)) throw Error("an event's time is outside what a trace can hold");
  if (raw(cpu) >= limits::kCpus && cpu != Cpu::none)
    throw Error("a CPU's number is past what a trace can hold");
}

StagedEvents::StagedEvents(size_t capacity, std::span<const chunk_layout::SlotOrder> orders)
    : orders_(orders),
      values_(
          std::make_unique_for_overwrite<uint64_t[]>(capacity / sizeof(uint64_t) + limits::kSlotsPerType)) {
  rows_.reserve(capacity / sizeof(Row) + 1);
}

void StagedEvents::start_stretch(Time time, Cpu cpu) {
  check_time_and_cpu(time, cpu);
  stretches_.push_back({cpu, static_cast<uint32_t>(rows_.size())});
  memory_ += sizeof(Stretch);
  cpu_ = cpu;
}

void StagedEvents::intern_texts(const NumberedEvent& event, const std::string_view* strings) {
  const chunk_layout::SlotOrder& order = orders_[raw(event.type)];
  const size_t site = size_t{raw(event.type)} * 37 + size_t{raw(event.stack)} * 3;
  for (size_t i = order.first_text; i < order.slots.size(); ++i) {
    uint64_t& value = next_values()[order.slots[i]];
    auto& recent = recent_strings_[(site + i) % recent_strings_.size()];
    if (recent.first.data() == nullptr || recent.first != strings[value]) recent = intern(strings[value]);
    value = recent.second;
  }
}

size_t StagedEvents::TextHash::operator()(std::string_view text) const {
  // The seed differs from run to run, so that no trace can be made whose texts all collide.
  static const uint64_t kSeed = absl::HashOf(0);
  return XXH3_64bits_withSeed(text.data(), text.size(), kSeed);
}

std::pair<std::string_view, uint32_t> StagedEvents::intern(std::string_view text) {
  constexpr size_t kOverhead = 96;  // the string object, and its slot in the table
  if (const auto found = string_positions_.find(text); found != string_positions_.end()) return *found;
  const auto position = static_cast<uint32_t>(strings_.size());
  memory_ += text.size() + kOverhead;
  return *string_positions_.emplace(strings_.emplace_back(text), position).first;
}

void StagedEvents::put_in_order(Order& order) const {
  std::vector<uint32_t> by_cpu(stretches_.size());
  std::iota(by_cpu.begin(), by_cpu.end(), 0);
  std::ranges::stable_sort(by_cpu, {}, [&](uint32_t stretch) { return stretches_[stretch].cpu; });
  order.positions.resize(rows_.size());
  order.runs.clear();
  std::span<uint32_t> rest = order.positions;
  std::vector<uint32_t> ends;
  for (auto next = by_cpu.begin(); next != by_cpu.end();) {
    CpuRun& run = order.runs.emplace_back(stretches_[*next].cpu);
    for (ends.clear(); next != by_cpu.end() && stretches_[*next].cpu == run.cpu; ++next) {
      const size_t end = *next + 1 < stretches_.size() ? stretches_[*next + 1].first : rows_.size();
      const std::span<uint32_t> part = rest.subspan(run.count, end - stretches_[*next].first);
      std::iota(part.begin(), part.end(), stretches_[*next].first);
      ends.push_back(run.count += static_cast<uint32_t>(part.size()));
    }
    sort_by_time(rows_, rest.first(run.count), ends);
    rest = rest.subspan(run.count);
  }
}

void StagedEvents::clear() {
  rows_.clear();
  stretches_.clear();
  string_positions_.clear();
  strings_.clear();
  recent_strings_ = {};
  value_count_ = memory_ = late_ = 0;
  previous_ = Time::max();
}

}  // namespace kreel
