// Reads histograms from BPF maps. A map does not say what range each slot counts, so the caller must.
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
  std::vector<BpfCell> key;  // the cells of the map's key, without the slot number
  Cpu cpu = Cpu::none;
  Histogram histogram;
};

bool has_slots_in_value(const BpfLayout& layout);

// A map can hold histograms in two ways: its value has an array of counts, or its value is one count and its
// key ends with the slot number. Returns a non-empty histogram for each remaining key and CPU. Throws
// UsageError if the map has neither form, or has a slot beyond the range of the scale.
std::vector<MapHistogram> map_histograms(const BpfMap& map, SlotScale scale);

}  // namespace kreel::analyzer
