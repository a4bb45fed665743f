#include "format/model/thread_notes.h"

namespace kreel::thread_notes {
namespace {

EventType make_thread_note(const char* name, std::initializer_list<const char*> fields) {
  EventType type{.name = name, .source = EventSource::note};
  for (const char* field : fields) type.add_field({.name = field, .c_type = "u64"});
  return type;
}

}  // namespace

EventType make_time_type() {
  return make_thread_note("kreel:thread_time", {"duration_ns", "ended_ago_ns", "running_ns", "runnable_ns",
                                                "runs", "prio", "last_cpu"});
}

EventType make_sleep_type() {
  EventType type = make_thread_note("kreel:thread_sleep", {"state", "samples", "weight_ns"});
  type.print_format = R"("state=%c samples=%llu weight_ns=%llu", REC->state, REC->samples, REC->weight_ns)";
  return type;
}

EventType make_lock_wait_type() {
  return make_thread_note("kreel:lock_wait", {"lock", "holder", "is_shared", "runs", "seen_ago_ns"});
}

EventType make_lock_holder_type() {
  EventType type = make_thread_note("kreel:lock_holder", {"state"});
  type.print_format = R"("state=%c", REC->state)";
  return type;
}

}  // namespace kreel::thread_notes
