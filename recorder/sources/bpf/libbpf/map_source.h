#pragma once

#include "format/system/bpf/map_note.h"
#include "recorder/sources/bpf/libbpf/bpf_object.h"
#include "recorder/sources/bpf/libbpf/btf_decoder.h"

namespace kreel::recorder {

// A loaded map, or one variable in the map that holds a section.
struct MapSource {
  std::string name;
  std::string kind;
  int descriptor = -1;  // owned by the BpfObject
  bool is_array = false;
  uint32_t max_entries = 0;
  size_t key_size = 0;
  size_t value_size = 0;
  size_t cpus = 0;          // the number of values per key; 0 unless it is a per-CPU map
  size_t value_offset = 0;  // of a variable in its section
  BtfDecoder key;
  BtfDecoder value;

  // The memory that read() takes besides its result.
  size_t buffer_bytes() const;
  // The note is cut short if its data would exceed `most_bytes`, or if a read from the kernel fails.
  MapNote read(size_t most_bytes) const;
};

// The maps and variables of a loaded object. Warns of the maps that cannot be read.
std::vector<MapSource> find_map_sources(const BpfObject& object);

}  // namespace kreel::recorder
