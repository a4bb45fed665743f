// BPF programs count into numbered slots. Only their author knows what a slot stands for, so the caller says.
#pragma once

#include "analyzer/results/report.h"
#include "format/system/bpf/bpf_map.h"

namespace kreel::analyzer {

struct SlotScale {
  enum class Kind : uint8_t {
    log2,    // slot N counts values in [2^N, 2^(N+1)), and slot 0 also the value 0
    linear,  // slot N counts values in [N * step, (N + 1) * step)
  };
  Kind kind = Kind::log2;
  uint64_t step = 1;
};

struct MapHistogram {
  std::vector<BpfCell> key;  // the cells of the map's key, less a slot at their end
  Cpu cpu = Cpu::none;
  Histogram histogram;
};

bool has_slots_in_value(const BpfLayout& layout);

// A map holds histograms in one of two ways: its value has an array of counts, or its value is a count and
// its key ends in the slot. Either way there is one for each rest of a key; those without counts are left
// out. Throws UsageError if the map has neither form, or a slot that the scale has no place for.
std::vector<MapHistogram> map_histograms(const BpfMap& map, SlotScale scale);

}  // namespace kreel::analyzer
