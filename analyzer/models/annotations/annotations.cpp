#include "analyzer/models/annotations/annotations.h"

#include <algorithm>

namespace kreel::analyzer {

EventType make_annotation_type() {
  EventType type = make_note_type(Note::mark);
  type.name = "kreel:note";
  type.add_field({.name = "length_ns", .c_type = "u64"});
  return type;
}

Annotations::Annotations(Replay& replay) {
  replay.on_note(make_annotation_type(), [this](const Event& event) {
    if (all_.size() == kMost) return;
    const auto longest = static_cast<uint64_t>(elapsed(event.time, kEndOfTime).count());
    const Duration length{
        static_cast<int64_t>(std::min(event.record.integer(event.type->fields[1]), longest))};
    all_.push_back({{event.time, event.time + length},
                    std::string(event.record.text(event.type->fields[0]).substr(0, kLongestText))});
  });
}

std::vector<Annotation> read_annotations(const TraceReader& trace) {
  Replay replay(trace, {});
  const Annotations& annotations = replay.model<Annotations>();
  if (!replay.subscriptions().empty()) replay.run();
  return annotations.all();
}

}  // namespace kreel::analyzer
