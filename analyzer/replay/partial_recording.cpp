#include "analyzer/replay/partial_recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/file/read/joined_files.h"
#include "format/recording/selectors/bpf_filter.h"

namespace kreel::analyzer {

bool is_thinned(const EventType& type) {
  return type.attributes.has("freq") || type.attributes.get("period").value_or("1") != "1";
}

std::optional<Duration> clock_period_of(const EventType& type) {
  const auto number = [&](std::string_view name) {
    return to_integer<uint32_t>(type.attributes.get(name).value_or("")).value_or(0);
  };
  const uint32_t frequency = number("freq"), period = number("period");
  if (frequency == 0 && period == 0) return std::nullopt;
  // The kernel turns a clock's frequency into a fixed period, of at least 10 us.
  using namespace std::chrono_literals;
  return std::max<Duration>(frequency > 0 ? Duration{1s} / frequency : Duration{period}, 10us);
}

void warn_of_partial_recording(const EventType& type, Warnings& warnings, std::string_view asked_filter) {
  // add_recording_warnings() covers BPF filters.
  if (!type.filter.empty() && type.filter != asked_filter && !is_bpf_filtered(type))
    add_once(warnings,
             {WarningCode::partial_recording, type.name + " was recorded only where " + type.filter});
  // Clocks and counters are always sampled.
  if (is_thinned(type) && (type.source == EventSource::tracepoint || type.source == EventSource::probe)) {
    add_once(warnings, {WarningCode::partial_recording,
                        fmt::format("{} was recorded with {}=, so its figures cover only the sampled events",
                                    type.name, type.attributes.has("freq") ? "freq" : "period")});
  }
}

const EventType* find_unfiltered(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers) {
  const auto merit = [&](const EventType& type) {
    return std::tuple(info.sees_all_tasks(type), info.sees_all_cpus(type), type.attributes.has("stack"));
  };
  const EventType* best = nullptr;
  for (const EventType* type : info.types_named(name)) {
    const auto is_there = [&](std::string_view field) { return type->find_integer(field) != nullptr; };
    if (!type->filter.empty() || is_thinned(*type) || !std::ranges::all_of(integers, is_there)) continue;
    if (best == nullptr || merit(*type) > merit(*best)) best = type;
  }
  return best;
}

bool is_repeat(const TraceInfo& info, const EventType& type) {
  // Probes of one name may lie in different files.
  const EventType* whole =
      type.source == EventSource::tracepoint ? find_unfiltered(info, type.name) : nullptr;
  if (whole == nullptr || whole == &type) return false;
  if (type.attributes.has(kEarlierFilesAttribute) != whole->attributes.has(kEarlierFilesAttribute))
    return false;
  // Either type may have extra fields at its end, such as a stack copy.
  const auto [own, other] = std::ranges::mismatch(type.fields, whole->fields);
  if (own != type.fields.end() && other != whole->fields.end()) return false;
  return !whole->attributes.has("exclude-user") && !whole->attributes.has("exclude-kernel") &&
         info.sees_all_tasks(*whole) >= info.sees_all_tasks(type) &&
         info.sees_all_cpus(*whole) >= info.sees_all_cpus(type);
}

bool is_clock(const EventType& type) { return type.name == "cpu-clock" || type.name == "task-clock"; }

std::optional<Duration> sampling_period_of(const EventType& type) {
  return is_clock(type) ? clock_period_of(type) : std::nullopt;
}

// Using two sample types would count the same time twice, so choose the most informative one.
const EventType* find_cpu_samples(const TraceInfo& info) {
  const auto merit = [](const EventType& type) {
    const bool sees_all = !type.attributes.has("exclude-user") && !type.attributes.has("exclude-kernel");
    return std::tuple(type.filter.empty(), sees_all, type.attributes.has("stack"), is_clock(type),
                      -sampling_period_of(type).value_or(std::chrono::hours(1)));
  };
  const EventType* best = nullptr;
  for (const EventType& type : info.types) {
    const bool counts_cycles =
        type.source == EventSource::hardware && type.name.find("cycles") != std::string::npos;
    if ((is_clock(type) || counts_cycles) && (best == nullptr || merit(type) > merit(*best))) best = &type;
  }
  return best;
}

}  // namespace kreel::analyzer
