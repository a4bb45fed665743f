#include "analyzer/analyses/bpf_maps/map_histograms.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

// A longer run of empty slots is shown as one bucket.
constexpr uint64_t kMostEmptySlots = 8;

uint64_t low_of(uint64_t slot, SlotScale scale) {
  if (scale.kind == SlotScale::Kind::linear) return slot * scale.step;
  return slot == 0 ? 0 : slot < 64 ? uint64_t{1} << slot : UINT64_MAX;
}

// The first cell and the length of the value's first array.
std::optional<std::pair<size_t, size_t>> find_array(const BpfLayout& layout) {
  size_t cell = 0;
  for (const BpfField& field : layout.value) {
    if (field.length > 0) return std::pair(cell, field.cells());
    ++cell;
  }
  return std::nullopt;
}

bool key_ends_in_slot(const BpfLayout& layout) {
  return !layout.key.empty() && layout.key.back().is_integer() && layout.key.back().length == 0 &&
         layout.value.size() == 1 && layout.value[0].is_integer();
}

uint64_t whole_number(const BpfCell& cell) {
  if (const auto* number = std::get_if<uint64_t>(&cell)) return *number;
  const auto* number = std::get_if<int64_t>(&cell);
  if (number == nullptr || *number < 0) throw UsageError("a slot or a count is negative or unknown");
  return static_cast<uint64_t>(*number);
}

using SlotCounts = std::map<uint64_t, uint64_t>;

// The histogram runs from the first slot with a count to the last.
Histogram make_histogram(const SlotCounts& counts, SlotScale scale) {
  const uint64_t last_slot = scale.kind == SlotScale::Kind::log2 ? 63 : UINT64_MAX / scale.step - 1;
  Histogram histogram{.of_durations = false};
  const auto add = [&](uint64_t first, uint64_t end, uint64_t count) {
    histogram.buckets.push_back({low_of(first, scale), low_of(end, scale), count});
  };
  std::optional<uint64_t> next;
  for (const auto& [slot, count] : counts) {
    if (count == 0) continue;
    if (slot > last_slot) throw UsageError(fmt::format("slot {} is past the last, {}", slot, last_slot));
    const uint64_t first_empty = next.value_or(slot);
    if (slot - first_empty > kMostEmptySlots) {
      add(first_empty, slot, 0);
    } else {
      for (uint64_t empty = first_empty; empty < slot; ++empty) add(empty, empty + 1, 0);
    }
    add(slot, slot + 1, count);
    next = slot + 1;
  }
  return histogram;
}

}  // namespace

bool has_slots_in_value(const BpfLayout& layout) { return find_array(layout).has_value(); }

std::vector<MapHistogram> map_histograms(const BpfMap& map, SlotScale scale) {
  const auto array = find_array(map.layout);
  if (!array && !key_ends_in_slot(map.layout))
    throw UsageError("its value must be an array of counts, or one count with a slot number as its key");

  // Entries are sorted by key, so the entries of one histogram are adjacent, including those of all CPUs.
  std::vector<MapHistogram> histograms;
  std::vector<BpfCell> key;
  std::map<Cpu, SlotCounts> counts;
  const auto close = [&] {
    for (const auto& [cpu, slots] : std::exchange(counts, {})) {
      Histogram histogram = make_histogram(slots, scale);
      if (!histogram.buckets.empty()) histograms.push_back({key, cpu, std::move(histogram)});
    }
  };
  for (const BpfEntry& entry : map.entries) {
    const auto key_end = entry.key.end() - (array ? 0 : 1);
    if (!std::equal(key.begin(), key.end(), entry.key.begin(), key_end)) {
      close();
      key.assign(entry.key.begin(), key_end);
    }
    SlotCounts& slots = counts[entry.cpu];
    if (array) {
      for (size_t i = 0; i < array->second; ++i) slots[i] += whole_number(entry.value[array->first + i]);
    } else {
      slots[whole_number(entry.key.back())] += whole_number(entry.value[0]);
    }
  }
  close();
  return histograms;
}

}  // namespace kreel::analyzer
