#include "support/numbered_events.h"

#include <fcntl.h>

#include "format/file/read/trace_reader.h"

namespace kreel::test {

NumberedEvents read_numbered_events(const std::string& path, std::string_view field) {
  const TraceReader trace(open_file(path, O_RDONLY), path);
  std::vector<const Field*> fields;
  for (const EventType& type : trace.info().types) fields.push_back(type.find_integer(field));
  NumberedEvents found;
  std::optional<Time> previous;
  std::optional<Time> edge_end;
  Cursor cursor = trace.read({});
  while (const auto step = cursor.next()) {
    if (step->gap != nullptr) found.lost += step->gap->lost;
    if (step->gap != nullptr && step->gap->reason == GapReason::edge)
      edge_end = std::max(edge_end.value_or(Time{}), step->gap->end);
    for (const Event& event : step->events) {
      const Field* number = fields[raw(event.type->id)];
      if (number == nullptr) continue;
      const uint64_t before = std::exchange(found.last, event.record.integer(*number));
      // The numbers between two events belong to any time between them.
      const bool is_at_edge = edge_end && (!previous || *edge_end >= *previous);
      const bool is_overwritten = !previous && trace.status().begin > trace.info().start;
      if (!is_at_edge && !is_overwritten) found.missing += found.last - before - 1;
      previous = event.time;
      if (found.count++ == 0) found.first = found.last;
    }
  }
  found.status = cursor.status();
  return found;
}

}  // namespace kreel::test
