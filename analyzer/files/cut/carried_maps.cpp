#include "analyzer/files/cut/carried_maps.h"

#include <algorithm>

#include "analyzer/files/rewrite/rewrite.h"

namespace kreel::analyzer {

void emit_earlier_maps(const TraceReader& trace, Time begin, const std::function<void(const Event&)>& sink) {
  MapReadings latest;
  Replay replay(trace, {});
  const auto keep = [&](MapReadings::Reading reading) {
    if (reading.time < begin) latest.keep(std::move(reading));
  };
  if (begin <= trace.status().begin || !on_map_reading(replay, keep)) return;
  replay.read_options().range.end = begin;
  replay.run();

  const EventType& type = *std::ranges::find_if(trace.info().types, is_map_note);
  const Task nobody;
  NoPointees no_pointees;
  for (const auto& [name, reading] : latest.by_name()) {
    MapNote note = reading.note;
    note.age = begin - note.read_at(reading.time);
    sink({begin, &type, &nobody, nullptr, MapRecord(note).get(), &no_pointees, Cpu::none});
  }
}

}  // namespace kreel::analyzer
