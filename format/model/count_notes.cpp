#include "format/model/count_notes.h"

#include <algorithm>

#include "format/base/limits.h"

namespace kreel {
namespace {

constexpr std::string_view kPrefix = "kreel:count:";

}  // namespace

CountReading CountReading::from(const Record& record) {
  const uint64_t* slots = record.values;
  return {.cpu = slots[0] < limits::kCpus ? Cpu{static_cast<uint32_t>(slots[0])} : Cpu::none,
          .count = slots[1],
          .enabled_ns = slots[2],
          .running_ns = std::min(slots[3], slots[2]),
          .span = Duration{std::clamp(static_cast<int64_t>(slots[4]), int64_t{0}, to_ns(kEndOfTime))},
          .is_partial = slots[5] != 0};
}

std::array<uint64_t, 6> CountReading::slots() const {
  return {cpu == Cpu::none ? UINT64_MAX : raw(cpu), count,     enabled_ns, running_ns,
          static_cast<uint64_t>(span.count()),      is_partial};
}

EventType make_count_type(std::string_view event) {
  EventType type{.name = std::string(kPrefix).append(event), .source = EventSource::note};
  type.add_field({.name = "on_cpu", .c_type = "s64", .is_signed = true});
  for (const char* name : {"count", "enabled_ns", "running_ns", "span_ns", "partial"})
    type.add_field({.name = name, .c_type = "u64"});
  return type;
}

std::optional<std::string_view> counted_event(const EventType& type) {
  if (type.is_sample() || !type.name.starts_with(kPrefix)) return std::nullopt;
  // Readings are decoded by slot position, and an untrusted trace may give this name other fields.
  const std::vector<Field> expected = make_count_type("").fields;
  if (type.fields.size() < expected.size() ||
      !std::equal(expected.begin(), expected.end(), type.fields.begin()))
    return std::nullopt;
  return std::string_view(type.name).substr(kPrefix.size());
}

}  // namespace kreel
