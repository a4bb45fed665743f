// Measures the time of each name of thread by its kind, as `kreel why` does.
#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diff/meters.h"
#include "analyzer/models/time/busy_threads.h"
#include "analyzer/models/time/causes.h"

namespace kreel::analyzer {
namespace {

constexpr double kPercentPerNanosecond = 100 / 1e9;
// Explaining takes a pass over all threads, so only the largest figures get it.
constexpr size_t kMostExplained = 24;

std::string figure_name(const std::string& thread, TimeKind kind) {
  return thread + ": " + std::string(to_string(kind));
}

void add_part(const Slicer& slicer, const TimePart& part, Figure& figure) {
  slicer.spread(part.range, part.time * kPercentPerNanosecond, figure.amount);
  figure.variance += part.variance * kPercentPerNanosecond * kPercentPerNanosecond;
  figure.bias += part.bias * kPercentPerNanosecond;
}

}  // namespace

Meter meter_time(Replay& replay, const Slicer& slicer) {
  const CauseFinder& finder = replay.model<CauseFinder>();
  require_waits(finder.model());
  return [&](Measurements& all) {
    TimeModel& model = finder.model();
    model.refresh();
    Figures& figures = all.of(Subject::time);
    figures.base = slicer.seconds();
    const TimeWeights weights(model.window());
    std::map<std::string, std::vector<TimePart>> parts;
    // How long the threads of each name ran. The key is the name of their cpu-wait figure.
    std::map<std::string, double> running;
    for (const Account& account : model.accounts()) {
      if (!model.is_selected(account)) continue;
      const std::string name = portable_name(account.task.comm.view());
      double& ran = running[figure_name(name, TimeKind::cpu_wait)];
      for (const TimePart& part : model.parts(account, weights)) {
        if (part.is_lost() || part.kind == TimeKind::on_cpu)
          parts[figure_name(name, part.kind)].push_back(part);
        if (part.kind == TimeKind::on_cpu) ran += part.time;
      }
    }
    Tally<std::string> largest;
    for (const auto& [name, own] : parts) {
      for (const TimePart& part : own) add_part(slicer, part, figures.by_name[name]);
      largest.add(name, time_of(own));
      figures.by_name[name].follows_switches = time_of(own) < running[name];
    }
    for (const auto& [name, time] : largest.ranked(kMostExplained)) {
      TimeCause cause = std::move(sum_by_kind(parts[name]).at(0));
      finder.explain(cause);
      figures.by_name[name].detail = cause.by + (cause.is_inferred && !cause.by.empty() ? " (inferred)" : "");
    }
  };
}

}  // namespace kreel::analyzer
