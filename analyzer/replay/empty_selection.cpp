#include "analyzer/replay/empty_selection.h"

#include <fmt/core.h>

#include "format/base/contains.h"
#include "format/base/sort_unique.h"
#include "format/base/strings.h"

namespace kreel::analyzer {

namespace {

std::string restricting_options(const Selection& selection) {
  std::vector<std::string> options;
  if (!selection.pids.empty()) options.emplace_back("--pid");
  if (!selection.comms.empty()) options.emplace_back("--comm");
  if (!selection.cgroups.empty()) options.emplace_back("--cgroup");
  if (!selection.cpus.empty()) options.emplace_back("--cpu");
  return join(options, " and ");
}

}  // namespace

void warn_of_empty_selection(const Replay& replay, std::string_view thing, Warnings& warnings) {
  // An empty interval is nothing unusual.
  if (replay.selection().restricts_only_time() || replay.has_intervals()) return;
  warnings.push_back({WarningCode::empty_selection,
                      fmt::format("no {} matches {}; 'kreel trace' shows each event's task and CPU", thing,
                                  restricting_options(replay.selection()))});
}

CheckInput::CheckInput(Replay& replay, size_t first) : replay_(replay) {
  std::vector<const EventType*> types(replay.subscriptions().begin() + static_cast<ptrdiff_t>(first),
                                      replay.subscriptions().end());
  sort_unique(types);
  types_ = types;
  const auto look = [this, &selection = replay.selection()](const Event& event) {
    // Task states are noted only periodically, and each note also covers the time until the next.
    const bool is_state = !event.type->is_sample();
    const bool is_in_range = is_state ? selection.range.touches(replay_.origin(), replay_.status().end)
                                      : selection.range.contains(event.time);
    has_any_ = true;
    has_any_in_range_ |= is_in_range;
    has_selected_ = is_in_range && selection.has_task(*event.task) &&
                    (is_state ? selection.cpus.empty() : selection.has_cpu(event.cpu));
  };
  std::erase_if(types, [](const EventType* type) {
    return !type->is_sample() && type->name != note_name(Note::task_state);
  });
  // Scanning batches, instead of subscribing, costs nothing per event after the first selected one.
  replay.on_prefetch([this, look, types](std::span<const Event> events) {
    for (size_t i = 0; i < events.size() && !has_selected_; ++i) {
      if (is_one_of(events[i].type, types)) look(events[i]);
    }
  });
}

std::vector<std::string> CheckInput::omissions() const {
  std::vector<std::string> texts;
  for (const auto& [reason, total] : replay_.omissions(types_))
    texts.push_back(what_is_missing(reason, total));
  return texts;
}

std::optional<std::string_view> CheckInput::unused_burst() const {
  if (has_any_ || replay_.has_intervals()) return std::nullopt;
  for (const EventType* type : types_) {
    if (const auto preset = type->attributes.get(kBurstAttribute)) return preset;
  }
  return std::nullopt;
}

std::optional<std::string> CheckInput::lack() const {
  if (has_selected_ || replay_.has_intervals()) return std::nullopt;
  if (!has_any_) return "none of its events happened while the trace was recorded";
  if (!has_any_in_range_) return "none of its events is in the time that --from and --to select";
  return "none of its events matches " + restricting_options(replay_.selection());
}

}  // namespace kreel::analyzer
