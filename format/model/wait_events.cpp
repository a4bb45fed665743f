#include "format/model/wait_events.h"

namespace kreel::wait_events {
namespace {

EventType make_wait_type(std::string_view name, EventSource source) {
  EventType type{.name = std::string(name),
                 .source = source,
                 .print_format = R"("state=%c duration_ns=%llu", REC->state, REC->duration_ns)"};
  type.add_field({.name = "state", .c_type = "u32", .element_size = sizeof(uint32_t)});
  type.add_field({.name = "flags", .c_type = "u32", .element_size = sizeof(uint32_t)});
  type.add_field({.name = "duration_ns", .c_type = "u64"});
  return type;
}

}  // namespace

EventType make_long_wait_type() { return make_wait_type(kLongWait, EventSource::probe); }

EventType make_long_wakeup_type() {
  EventType type{.name = std::string(kLongWakeup), .source = EventSource::probe};
  type.add_field({.name = "pid", .c_type = "pid_t", .element_size = sizeof(int32_t), .is_signed = true});
  return type;
}

EventType make_sampled_wait_type() {
  EventType type = make_wait_type(kSampledWait, EventSource::note);
  type.add_field({.name = "ended_ago_ns", .c_type = "u64"});
  return type;
}

EventType make_ongoing_wait_type() {
  EventType type = make_sampled_wait_type();
  type.name = kOngoingWait;
  type.add_field({.name = "switches", .c_type = "u64"});
  return type;
}

}  // namespace kreel::wait_events
