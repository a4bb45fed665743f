// Measures the rate of each cumulative counter and the mean of each level. Limits are kept as settings.
#include <fmt/core.h>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diff/meters.h"
#include "analyzer/models/time/time_model.h"
#include "analyzer/replay/missing_events.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

struct Counted {
  CounterInfo info;
  Figure figure;
  int64_t last = 0;
};

bool is_limit(const CounterInfo& counter) {
  const std::string_view name = counter.own_name();
  return !counter.cgroup().empty() &&
         (contains(name, "limit") || name == "memory.high_bytes" || name == "memory.max_bytes");
}

FigureUnit unit_of(const CounterInfo& counter) {
  if (counter.unit == CounterUnit::nanoseconds) return FigureUnit::percent;
  if (counter.unit == CounterUnit::bytes)
    return counter.is_cumulative ? FigureUnit::bytes_per_second : FigureUnit::bytes;
  return counter.is_cumulative ? FigureUnit::per_second : FigureUnit::count;
}

void add_reading(const Slicer& slicer, const CounterReading& reading, Counted& counted) {
  const auto& [counter, point, previous] = reading;
  if (slicer.range().contains(point.time)) counted.last = point.value;
  // A step that reaches out of the range would bring in what happened there.
  if (!previous || previous->time < slicer.range().begin || point.time > slicer.range().end) return;
  const double seconds = nanoseconds_in({previous->time, point.time}) / 1e9;
  const auto rise = static_cast<double>(point.value - previous->value);
  const size_t slice = slicer.slice_of(point.time);
  counted.figure.base[slice] += seconds;
  counted.figure.amount[slice] += !counter.is_cumulative ? static_cast<double>(point.value) * seconds
                                  : counter.unit == CounterUnit::nanoseconds ? 100 * rise / 1e9
                                                                             : rise;
}

// By default, the kernel lets written data wait for up to 35 seconds, and then writes it all. The mean of a
// short trace therefore depends on where in that cycle it began.
void allow_for_writeback_cycle(Figure& figure) {
  constexpr double kCycleSeconds = 35;
  figure.bias = sum_of(figure.amount) * kCycleSeconds / std::max(sum_of(figure.base), kCycleSeconds);
}

// Empty for a counter that cannot be matched, or that is not about the selected tasks.
std::string name_across_traces(const CounterInfo& counter, const TimeModel& model) {
  const Replay& replay = model.replay();
  const std::string own(counter.own_name());
  if (!counter.cgroup().empty()) {
    if (replay.selection().restricts_tasks() && !replay.is_selected_cgroup(counter.cgroup())) return "";
    return portable_name(replay.trace().cgroups().at_path(counter.cgroup())) + ": " + own;
  }
  const size_t dot = own.find('.');
  const auto pid = is_one_of(counter.group, {"processes", "descriptors"})
                       ? to_integer<int32_t>(own.substr(0, dot))
                       : std::nullopt;
  if (!pid)
    return replay.selection().restricts_tasks() ? ""
           : counter.group == "sockets"         ? portable_name(counter.name)
                                                : counter.name;
  const Account* account = model.ledger().book().find(Tid{*pid});
  if (account == nullptr || !model.is_selected(*account) || own.ends_with(".limit")) return "";
  return fmt::format("{}: {}{}", portable_name(account->task.comm.view()), counter.group,
                     own.substr(std::min(dot, own.size())));
}

void add_disks(const std::vector<Counted>& counted, Figures& disks) {
  for (const auto& [info, figure, last] : counted) {
    if (info.group != "disk") continue;
    const std::string_view own = info.own_name();
    Figure& disk = disks.by_name[std::string(own.substr(0, own.rfind('.')))];
    disk.unit = FigureUnit::nanoseconds;
    for (size_t i = 0; i < kSlices; ++i) {
      if (own.ends_with(".wait_ns")) disk.amount[i] = figure.amount[i] * 1e9 / 100;
      if (own.ends_with(".reads_total") || own.ends_with(".writes_total")) disk.base[i] += figure.amount[i];
    }
  }
  for (auto& [name, disk] : disks.by_name)
    disk.variance = sum_of(disk.amount) * sum_of(disk.amount) / std::max(sum_of(disk.base), 1.0);
}

std::string describe_limit(const CounterInfo& counter, int64_t value) {
  if (counter.name.ends_with("millicpus")) return fmt::format("{:g} CPUs", static_cast<double>(value) / 1000);
  return counter.unit == CounterUnit::bytes ? format_size(static_cast<uint64_t>(value))
                                            : std::to_string(value);
}

}  // namespace

Meter meter_counters(Replay& replay, const Slicer& slicer) {
  if (!counter_interval(replay.info())) throw MissingEvents(replay, "counters", "--preset counters");
  auto& model = replay.model<TimeModel>();
  const auto counted = std::make_shared<std::vector<Counted>>();
  replay.model<CounterReader>().on_reading([=, &slicer](const CounterReading& reading) {
    if (reading.point.time < slicer.range().begin || reading.point.time > slicer.range().end) return;
    if (reading.counter.index >= counted->size()) counted->resize(reading.counter.index + 1);
    Counted& one = (*counted)[reading.counter.index];
    if (one.info.name.empty()) one = {reading.counter, {unit_of(reading.counter)}};
    add_reading(slicer, reading, one);
  });
  return [=, &model](Measurements& all) {
    model.refresh();
    std::erase_if(*counted, [](const Counted& one) { return one.info.name.empty(); });
    Figures& figures = all.of(Subject::counter);
    for (auto& [info, figure, last] : *counted) {
      if (is_one_of(info.name, {"memory.dirty_bytes", "memory.writeback_bytes"}))
        allow_for_writeback_cycle(figure);
      if (info.name == "memory.total_bytes")
        all.settings["memory"] = format_size(static_cast<uint64_t>(last));
      const std::string name = name_across_traces(info, model);
      if (name.empty()) continue;
      is_limit(info) ? void(all.limits[name] = describe_limit(info, last))
                     : figures.by_name[name].merge(figure);
    }
    add_disks(*counted, all.of(Subject::disk));
    if (std::ranges::none_of(*counted, [](const Counted& one) { return one.figure.is_measured(); }))
      figures.lack = all.of(Subject::disk).lack = "it has fewer than five readings of the counters";
  };
}

}  // namespace kreel::analyzer
