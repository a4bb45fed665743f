#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/base/ids.h"
#include "format/model/properties.h"
#include "format/model/record.h"

namespace kreel {

enum class EventSource : uint8_t {
  tracepoint,
  probe,       // a kprobe or uprobe that the recorder made
  software,    // cpu-clock and the like
  hardware,    // a PMU's counter, sampled from an NMI where the architecture has one
  breakpoint,  // mem:ADDR
  note,        // written by kreel itself (see notes.h); not a sample, and not counted as one
};

// Parts of a perf sample that are stored as fields, where the event has them.
namespace sample_field {
inline constexpr std::string_view kIp = "sample_ip";
inline constexpr std::string_view kPeriod = "sample_period";
inline constexpr std::string_view kAddress = "sample_addr";
inline constexpr std::string_view kMode = "sample_mode";  // PERF_RECORD_MISC_CPUMODE_MASK of the header
}  // namespace sample_field

// The attribute of a type that was recorded only in bursts.
inline constexpr std::string_view kBurstAttribute = "burst";

// One selected event: its fields, and how it was recorded. A tracepoint that was selected twice with
// different filters gives two types of the same name.
struct EventType {
  TypeId id{};
  std::string name;  // "sched:sched_switch", "kprobe:free_percpu", "cpu-clock"
  EventSource source = EventSource::tracepoint;
  std::vector<Field> fields;
  uint32_t slot_count = 0;
  std::string print_format;  // the kernel's text after "print fmt: "; may be empty

  std::string selector;   // the whole selector for this one event, in a form that can be parsed again
  std::string filter;     // the filter that the kernel applied
  Properties attributes;  // the selector's, and those that options imply: "stack", "freq", "ptr", ...
  // Set if a preset recorded this type for every task on every CPU, regardless of the trace's scope.
  bool whole_machine = false;

  // Gives the field the next free slots.
  const Field& add_field(Field field);

  const Field* find_field(std::string_view field_name) const;
  // These return null if the field is of another kind, so the result is safe to read as an integer or text.
  const Field* find_integer(std::string_view field_name) const;
  const Field* find_text(std::string_view field_name) const;
  std::vector<std::string> field_names() const;

  bool is_sample() const { return source != EventSource::note; }
  bool operator==(const EventType&) const = default;
};

}  // namespace kreel
