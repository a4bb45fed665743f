// How BPF maps are stored. One note holds one whole reading of one map, so it needs nothing else in the
// trace. docs/reference/format.md gives the bytes.
#pragma once

#include <array>

#include "format/base/bytes.h"
#include "format/model/event_type.h"
#include "format/system/bpf/bpf_map.h"

namespace kreel {

namespace bpf_limits {

inline constexpr size_t kMaps = 256;
// The total size of all maps' data in one round of readings.
inline constexpr size_t kRoundBytes = size_t{4} << 20;
// The number of fields in a key or a value.
inline constexpr size_t kFields = 256;
inline constexpr size_t kNameBytes = 256;

}  // namespace bpf_limits

// In TraceInfo::settings, if maps were recorded.
inline constexpr std::string_view kBpfIntervalSetting = "bpf.interval_ns";

// Only a trace with maps has this type.
EventType make_map_note_type();
bool is_map_note(const EventType& type);

struct MapNote {
  std::string name;
  std::string kind;
  bool is_cut_short = false;
  Duration age{};  // how long before the note the map was read; 0 unless a cut repeats the note
  Bytes data;      // a layout and entries

  // `record` must be of a type for which is_map_note() is true.
  static MapNote from(const Record& record);
  // When the map was read, if the note is at `time`.
  Time read_at(Time time) const;
  // Throws FormatError.
  BpfMap decode(Time time) const;
};

// Presents a MapNote as a Record for the writer. The Record points into both this object and the note.
class MapRecord {
 public:
  explicit MapRecord(const MapNote& note);
  Record get() const { return {slots_.data(), texts_.data()}; }

 private:
  std::array<uint64_t, 5> slots_;
  std::array<std::string_view, 3> texts_;
};

// MapNote::data is a layout, and then any number of entries that fit it.
void append_layout(Bytes& data, const BpfLayout& layout);
// An entry is the cells of its key, those of its value and, in a per-CPU map, its CPU as an unsigned number.
void append_cell(Bytes& data, const BpfCell& cell);

}  // namespace kreel
