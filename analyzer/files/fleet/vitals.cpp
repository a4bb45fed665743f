#include "analyzer/files/fleet/vitals.h"

#include "format/base/contains.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer {

VitalsMeter::VitalsMeter(Replay& replay)
    : cpus_(static_cast<double>(replay.info().cpus.size())),
      counters_(replay, 0, [](const CounterInfo& counter) {
        return is_one_of(counter.group, {"cpu", "pressure", "memory", "disk", "sockets"});
      }) {}

Vitals VitalsMeter::vitals() const {
  const std::vector<const CounterSeries*> all = counters_.series();
  // The increase of cumulative counters, and the sum of the samples of others.
  const auto sum = [&](std::initializer_list<std::string_view> globs) {
    double total = 0;
    for (const CounterSeries* series : all) {
      if (std::ranges::any_of(
              globs, [&](std::string_view glob) { return glob_matches(glob, series->counter.name); }))
        total += series->counter.is_cumulative ? static_cast<double>(series->increase) : series->sum;
    }
    return total;
  };
  const auto time_of = [&](std::string_view name) {
    const auto found = std::ranges::find(
        all, name, [](const CounterSeries* series) { return std::string_view(series->counter.name); });
    return found == all.end() ? 0 : static_cast<double>((*found)->increase_over.count());
  };
  const auto pressure = [&](std::string_view name) { return Vital{100 * sum({name}), time_of(name)}; };
  // A few requests or segments say nothing of a host.
  const auto of_many = [](double amount, double count) {
    return count >= 100 ? Vital{amount, count} : Vital{};
  };
  const double cpu_time = cpus_ * time_of("cpu.idle_ns"), memory = sum({"memory.total_bytes"});
  const double kernel = sum({"cpu.system_ns", "cpu.irq_ns", "cpu.softirq_ns"});
  return {Vital{100 * (kernel + sum({"cpu.user_ns", "cpu.nice_ns"})), cpu_time},
          {100 * kernel, cpu_time},
          {100 * sum({"cpu.steal_ns"}), cpu_time},
          pressure("pressure.cpu.some_ns"),
          pressure("pressure.memory.some_ns"),
          pressure("pressure.io.some_ns"),
          {100 * (memory - sum({"memory.available_bytes"})), memory},
          {100 * sum({"memory.slab_unreclaimable_bytes"}), memory},
          of_many(sum({"disk.*.wait_ns"}) / 1e6, sum({"disk.*.reads_total", "disk.*.writes_total"})),
          of_many(100 * sum({"sockets.retransmits_total"}), sum({"sockets.segments_total"}))};
}

}  // namespace kreel::analyzer
