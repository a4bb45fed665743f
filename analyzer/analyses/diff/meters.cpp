#include "analyzer/analyses/diff/meters.h"

#include <fmt/core.h>

#include "analyzer/replay/missing_events.h"
#include "analyzer/results/time_ranges.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// These differ between any two recordings.
bool is_incidental(std::string_view setting) {
  return std::ranges::any_of(
      std::array{"machine.", "history.", "scope.", "block.device.", "import.", "missed."},
      [&](const char* prefix) { return setting.starts_with(prefix); });
}

void add_settings(const Replay& replay, Measurements& all) {
  const TraceInfo& info = replay.info();
  for (const auto& [name, value] : info.settings) {
    if (!is_incidental(name)) all.settings[name] = value;
  }
  all.settings["kernel"] = info.kernel_release;
  all.settings["architecture"] = info.architecture;
  all.settings["CPUs"] = std::to_string(info.cpus.size());
  all.settings["presets"] = join(info.presets, ",");
  all.settings["recorded tasks"] = info.scope.all_tasks() ? "all" : "some";
  std::string& level = all.settings["level of detail"] = "full";
  std::vector<const EventType*> types;
  for (const EventType& type : info.types) types.push_back(&type);
  for (const auto& [reason, total] : replay.omissions(types)) {
    if (is_lower_level(reason) && std::chrono::duration<double>(total.duration).count() > all.seconds / 2)
      level = to_string(reason);
  }
}

std::string label_of(const Replay& replay, TimeRange range) {
  const TraceInfo& info = replay.info();
  const std::string clock = format_wall_time(info.wall_clock, range.begin);
  return fmt::format("{}: {}{}{}", replay.trace().name(), format_duration(length_of(range)),
                     info.host.empty() ? "" : " of " + info.host, clock.empty() ? "" : ", from " + clock);
}

}  // namespace

Measurements measure(const TraceReader& trace, const Selection& selection, const SymbolOptions& symbols,
                     const std::function<void()>& poll) {
  Replay replay(trace, selection, symbols);
  const Slicer slicer(replay);
  if (trace.status().end <= trace.status().begin)
    throw MissingEvents(replay, "events that span any time", "--duration 10s");
  if (length_of(slicer.range()) == Duration::zero()) {
    throw UsageError(fmt::format("the range selects nothing of {}: {}", trace.name(),
                                 describe_range(trace.status(), replay.time_labels().clock)));
  }
  Measurements all{.label = label_of(replay, slicer.range()), .host = trace.info().host};
  std::vector<Meter> meters;
  const auto start = [&](Subject subject, Meter (*make)(Replay&, const Slicer&)) {
    try {
      meters.push_back(make(replay, slicer));
    } catch (const MissingEvents& missing) {
      all.of(subject).lack = "it lacks the events, which '" + missing.command() + "' records";
    }
  };
  start(Subject::function, meter_functions);
  start(Subject::allocation, meter_allocations);
  start(Subject::time, meter_time);
  start(Subject::syscall, meter_system_calls);
  start(Subject::task, meter_run_queue);
  start(Subject::event, meter_events);
  start(Subject::counter, meter_counters);
  if (!all.of(Subject::counter).lack.empty()) start(Subject::disk, meter_disk_requests);
  replay.on_progress([&](Time) {
    poll();
    return true;
  });
  replay.run();

  all.seconds = sum_of(slicer.seconds());
  for (const Meter& meter : meters) meter(all);
  for (Figures& figures : all.subjects) {
    for (auto& [name, figure] : figures.by_name) figure.base = figures.base.value_or(figure.base);
    if (figures.base && !Figure{.base = *figures.base}.is_measured())
      figures.lack = "too little of its time was recorded";
  }
  add_settings(replay, all);
  // The meters allow for lower levels of detail.
  std::ranges::copy_if(replay.warnings(), std::back_inserter(all.warnings),
                       [](const Warning& one) { return one.code != WarningCode::less_detail; });
  return all;
}

}  // namespace kreel::analyzer
