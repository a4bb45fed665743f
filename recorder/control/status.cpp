#include "recorder/control/status.h"

#include <fmt/core.h>
#include <unistd.h>

#include "format/base/units.h"

namespace kreel::recorder {

Properties Status::facts() const {
  Properties facts;
  const auto set = [&](std::string_view name, auto number) { facts.set(name, std::to_string(number)); };
  set("pid", getpid());
  facts.set("state", state);
  facts.set("output", output);
  set("duration_ns", elapsed.count());
  set("events", events);
  set("events_per_second", events_per_second);
  set("lost", lost);
  facts.set("missing", missing.empty() ? "nothing" : missing);
  set("outputs_replaced", outputs_replaced);
  set("size_bytes", size);
  set("max_memory_bytes", max_memory);
  facts.set("overhead_percent", fmt::format("{:.3f}", std::min(overhead.percent, 100.0)));
  if (overhead.budget) facts.set("max_overhead_percent", fmt::format("{:f}", *overhead.budget));
  if (!overhead.level.empty()) {
    facts.set("level", overhead.level);
    set("bursts", overhead.bursts);
  }
  if (flight) {
    set("history_ns", flight->history.count());
    set("snapshots", flight->snapshots);
    set("snapshots_refused", flight->refused);
  }
  return facts;
}

std::string Status::line() const {
  std::string text = fmt::format("{}: {}, {}/s, {} lost, {}", state, format_count(events, "event"),
                                 format_count(events_per_second), format_count(lost), format_size(size));
  text += ", overhead " + format_percent(overhead.percent);
  if (!overhead.level.empty()) text += " at level " + overhead.level;
  if (flight) {
    text += fmt::format(", {} held, {}", format_duration(flight->history),
                        format_count(flight->snapshots, "snapshot"));
  }
  return text;
}

uint64_t RateMeter::update(Time now, uint64_t count) {
  const std::chrono::duration<double> span = now - since_.value_or(now);
  if (since_ && span.count() < 1) return rate_;
  if (since_) rate_ = static_cast<uint64_t>(static_cast<double>(count - count_) / span.count());
  since_ = now;
  count_ = count;
  return rate_;
}

}  // namespace kreel::recorder
