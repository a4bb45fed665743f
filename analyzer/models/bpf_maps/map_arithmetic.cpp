#include "analyzer/models/bpf_maps/map_arithmetic.h"

#include <algorithm>

#include "analyzer/results/overloaded.h"

namespace kreel::analyzer {
namespace {

// Unlike std::variant's own comparison, this also orders NaNs.
std::strong_ordering compare_cells(const BpfCell& a, const BpfCell& b) {
  const auto compare = Overloaded{[]<typename T>(const T& x, const T& y) { return std::strong_order(x, y); },
                                  [&](const auto&, const auto&) { return a.index() <=> b.index(); }};
  return std::visit(compare, a, b);
}

// Integers wrap around, as they do in the BPF program.
BpfCell sum(const BpfCell& a, const BpfCell& b) {
  const auto add =
      Overloaded{[](uint64_t x, uint64_t y) -> BpfCell { return x + y; },
                 [](int64_t x, int64_t y) -> BpfCell {
                   return static_cast<int64_t>(static_cast<uint64_t>(x) + static_cast<uint64_t>(y));
                 },
                 [](double x, double y) -> BpfCell { return x + y; },
                 [](const auto&, const auto&) { return BpfCell{}; }};
  return std::visit(add, a, b);
}

BpfCell difference(const BpfCell& a, const BpfCell& b) {
  const auto take = Overloaded{
      [](uint64_t x, uint64_t y) { return x >= y ? BpfCell{x - y} : BpfCell{static_cast<int64_t>(x - y)}; },
      [](int64_t x, int64_t y) -> BpfCell {
        return static_cast<int64_t>(static_cast<uint64_t>(x) - static_cast<uint64_t>(y));
      },
      [](double x, double y) -> BpfCell { return x - y; },
      [](const auto&, const auto&) { return BpfCell{}; }};
  return std::visit(take, a, b);
}

template <typename Visit>
void for_each_value_cell(const BpfLayout& layout, Visit visit) {
  size_t cell = 0;
  for (const BpfField& field : layout.value) {
    for (size_t i = 0; i < field.cells(); ++i) visit(field, cell++);
  }
}

}  // namespace

std::strong_ordering compare_keys(const BpfEntry& a, const BpfEntry& b) {
  return std::lexicographical_compare_three_way(a.key.begin(), a.key.end(), b.key.begin(), b.key.end(),
                                                compare_cells);
}

void sum_cpus(BpfMap& map) {
  if (!map.layout.is_per_cpu) return;
  std::vector<BpfEntry> sums;
  for (BpfEntry& entry : map.entries) {
    if (sums.empty() || compare_keys(sums.back(), entry) != 0) {
      sums.push_back({std::move(entry.key), std::move(entry.value)});
      continue;
    }
    for_each_value_cell(map.layout, [&](const BpfField& field, size_t cell) {
      BpfCell& total = sums.back().value[cell];
      if (field.is_amount()) {
        total = sum(total, entry.value[cell]);
      } else if (total != entry.value[cell]) {
        total = {};
      }
    });
  }
  map.entries = std::move(sums);
  map.layout.is_per_cpu = false;
}

void subtract(BpfMap& map, const BpfMap& earlier) {
  auto old = earlier.entries.begin();
  for (BpfEntry& entry : map.entries) {
    const auto place = [&] {
      const auto order = compare_keys(*old, entry);
      return order != 0 ? order : old->cpu <=> entry.cpu;
    };
    while (old != earlier.entries.end() && place() < 0) ++old;
    const bool was_there = old != earlier.entries.end() && place() == 0;
    if (!was_there && !earlier.is_cut_short) continue;
    for_each_value_cell(map.layout, [&](const BpfField& field, size_t cell) {
      BpfCell& value = entry.value[cell];
      if (field.is_amount()) value = was_there ? difference(value, old->value[cell]) : BpfCell{};
    });
    if (was_there) ++old;
  }
}

}  // namespace kreel::analyzer
