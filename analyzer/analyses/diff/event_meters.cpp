// The meters that count events, or time them in pairs.
#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diff/meters.h"
#include "analyzer/models/disks/disk_requests.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "analyzer/replay/missing_events.h"
#include "analyzer/replay/partial_recording.h"

namespace kreel::analyzer {
namespace {

// Mean latencies, by any key.
template <typename Key>
class Latencies {
 public:
  Latencies(const Replay& replay, const Slicer& slicer) : selection_(replay.selection()), slicer_(slicer) {}

  // A request with several stages is counted in only one of them.
  void add(const Key& key, const Task& task, Cpu cpu, TimeRange time, double count = 1) {
    constexpr size_t kMostKeys = 65'536;
    if (!slicer_.range().contains(time.end) || !selection_.has_task(task) || !selection_.has_cpu(cpu)) return;
    if (by_key_.size() == kMostKeys && !by_key_.contains(key)) return;
    Figure& figure = by_key_[key];
    figure.add(slicer_.slice_of(time.end), static_cast<double>(elapsed(time.begin, time.end).count()));
    figure.base[slicer_.slice_of(time.end)] += count;
  }

  // An empty name leaves a key out.
  void finish(const EventType& type, Figures& figures,
              const std::function<std::string(const Key&)>& name_of) const {
    if (!slicer_.seconds(type)) {
      figures.lack = kSeldomRecorded;
      return;
    }
    for (const auto& [key, own] : by_key_) {
      Figure& figure = figures.by_name[name_of(key)];
      BySlice counts = figure.base;
      std::ranges::transform(counts, own.base, counts.begin(), std::plus{});
      figure.merge(own);
      figure.base = counts;
      figure.unit = FigureUnit::nanoseconds;
    }
    figures.by_name.erase("");
  }

 private:
  const Selection& selection_;
  const Slicer& slicer_;
  absl::flat_hash_map<Key, Figure> by_key_;
};

}  // namespace

Meter meter_system_calls(Replay& replay, const Slicer& slicer) {
  auto& calls = replay.model<SystemCalls>();
  const auto latencies = std::make_shared<Latencies<CallId>>(replay, slicer);
  calls.on_call([=](CallId id, const Moment& start, const Event& exit, int64_t /*error*/) {
    latencies->add(id, start.task, start.cpu, {start.time, exit.time});
  });
  return [=, &calls](Measurements& all) {
    latencies->finish(*calls.types().at(0), all.of(Subject::syscall),
                      [&](CallId id) { return is_idle_call(calls.name_of(id)) ? "" : calls.name_of(id); });
  };
}

Meter meter_run_queue(Replay& replay, const Slicer& slicer) {
  const SchedEvents events(replay.info());
  if (!events.switches_on_all_cpus || events.wakeups == nullptr)
    throw MissingEvents(replay, "context switches and wakeups", "--preset sched -a");
  const auto latencies = std::make_shared<Latencies<std::string>>(replay, slicer);
  const bool names_tasks = replay.selection().restricts_tasks();
  replay.model<Scheduler>().on_span({TaskState::runnable}, [=](const TaskSpan& span) {
    if (span.is_whole() && !span.is_picked && (span.in_scope || names_tasks))
      latencies->add(std::string(span.task.comm.view()), span.task, span.cpu, {span.begin, span.end});
  });
  return [=](Measurements& all) {
    latencies->finish(*events.switches, all.of(Subject::task),
                      [](const std::string& name) { return portable_name(name); });
  };
}

Meter meter_disk_requests(Replay& replay, const Slicer& slicer) {
  auto& requests = replay.model<DiskRequests>();
  const EventType* type = replay.subscriptions().back();
  const auto latencies = std::make_shared<Latencies<uint32_t>>(replay, slicer);
  requests.on_span([=](const DiskSpan& span) {
    latencies->add(span.request.device, span.start.task, span.start.cpu, {span.start.time, span.end},
                   span.stage == DiskStage::queue ? 0 : 1);
  });
  return [=, &requests](Measurements& all) {
    latencies->finish(*type, all.of(Subject::disk),
                      [&](uint32_t device) { return requests.device_name(device); });
  };
}

Meter meter_events(Replay& replay, const Slicer& slicer) {
  const auto rates = std::make_shared<std::map<const EventType*, Figure>>();
  for (const EventType& type : replay.info().types) {
    // The rates of these say how they were recorded, and not what the machine did.
    if (type.source > EventSource::probe || type.name.starts_with("kreel:") || is_thinned(type) ||
        !type.filter.empty() || is_repeat(replay.info(), type))
      continue;
    replay.on(type, {}, [&replay, &slicer, &figure = (*rates)[&type]](const Event& event) {
      if (replay.selection().has(event) && slicer.counts(*event.type, event.time))
        figure.add(slicer.slice_of(event.time), 1);
    });
  }
  return [=, &slicer](Measurements& all) {
    for (auto& [type, figure] : *rates) {
      figure.unit = FigureUnit::per_second;
      figure.base = slicer.seconds(*type).value_or(BySlice{});
      all.of(Subject::event).by_name[type->name].merge(figure);
    }
  };
}

}  // namespace kreel::analyzer
