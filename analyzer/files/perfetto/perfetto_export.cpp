#include "analyzer/files/perfetto/perfetto_export.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/diagnose/diagnoser.h"
#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/files/perfetto/schedule.h"
#include "analyzer/query/rows/field_columns.h"
#include "analyzer/replay/chosen_events.h"
#include "format/base/strings.h"

namespace kreel::analyzer::perfetto {
namespace {

class Exporter {
 public:
  Exporter(Replay& replay, std::span<const std::string> selectors, bool with_stacks, const OutputFile& file)
      : replay_(replay),
        selection_(replay.selection()),
        with_stacks_(with_stacks),
        chosen_(choose_types(replay.info(), selectors)),
        stream_(replay, file),
        tracks_(stream_),
        diagnoser_(replay) {
    replay.model<CounterReader>().on_reading([this](const CounterReading& reading) {
      if (selection_.range.contains(reading.point.time)) tracks_.add_counter(reading);
    });
    const SchedEvents sched(replay.info());
    if (sched.switches != nullptr) {
      schedule_.emplace(replay, *sched.switches, stream_, tracks_);
      replay.model<Scheduler>().on_span(
          {TaskState::runnable, TaskState::sleeping, TaskState::blocked, TaskState::stopped},
          [this](const TaskSpan& span) { add_if_picked(span); });
      std::erase_if(chosen_, [&](const ChosenType& one) {
        return selectors.empty() &&
               (one.type == sched.switches || one.type == sched.wakeups || one.type == sched.first_wakeups);
      });
    }
    subscribe();
  }

  Warnings finish() {
    const Warnings own = schedule_ ? schedule_->finish() : Warnings{};
    for (const Fault& fault : diagnoser_.diagnosis().faults) add(fault);
    Warnings warnings = replay_.warnings();
    warnings.insert(warnings.end(), own.begin(), own.end());
    for (const Warning& warning : warnings)
      tracks_.add_instant(tracks_.named("Warnings"), clipped(replay_.origin()), {.name = warning.text});
    stream_.flush();
    return warnings;
  }

 private:
  // Filled in at the type's first event.
  struct InstantLayout {
    uint64_t name = 0;
    std::vector<FieldColumn> fields;
    std::vector<Annotation> annotations;  // one for each field, and then one for the CPU
  };

  void subscribe() {
    const EventType* cpu_samples = find_cpu_samples(replay_.info());
    layouts_.resize(replay_.info().types.size());
    for (const ChosenType& one : chosen_) {
      one.subscribe(replay_, [this, is_sample = one.type == cpu_samples](const Event& event) {
        is_sample ? add_sample(event) : add_instant(event);
      });
    }
    replay_.on(Note::mark, [this](const Event& event) {
      if (!selection_.range.contains(event.time)) return;
      tracks_.add_instant(tracks_.named("Marks"), event.time,
                          {.name = event.record.text(event.type->fields[0])});
    });
    replay_.on_gap([this](const Gap& gap) { add(gap); });
  }

  Time clipped(Time time) const {
    return std::min(std::max(time, selection_.range.begin), selection_.range.end);
  }
  uint64_t stack_of(const Event& event) { return stream_.intern(with_stacks_ ? event.stack : nullptr); }

  void add_sample(const Event& event) {
    tracks_.introduce(*event.task, event.time);
    const uint64_t stack = stack_of(event);
    stream_.add(event.time, trace_packet::kPerfSample, [&](Message& sample) {
      if (event.cpu != Cpu::none) sample.add_uint32(perf_sample::kCpu, raw(event.cpu));
      sample.add_int32(perf_sample::kPid, std::max(raw(event.task->pid), 0));
      sample.add_int32(perf_sample::kTid, std::max(raw(event.task->tid), 0));
      if (stack != 0) sample.add_uint64(perf_sample::kCallstackIid, stack);
      if (event.stack == nullptr) return;
      const bool in_kernel = event.stack->location->kind == LocationKind::kernel;
      sample.add_uint32(perf_sample::kCpuMode, in_kernel ? perf_sample::kKernelMode : perf_sample::kUserMode);
    });
  }

  void add_instant(const Event& event) {
    InstantLayout& layout = layouts_[raw(event.type->id)];
    if (layout.name == 0) {
      layout = {stream_.intern(interned::kEventNames, event.type->name), field_columns(*event.type)};
      for (const FieldColumn& field : layout.fields)
        layout.annotations.push_back(tracks_.annotate(field.name, {}));
      layout.annotations.push_back(tracks_.annotate("common_cpu", {}));
    }
    for (size_t i = 0; i < layout.fields.size(); ++i)
      layout.annotations[i].value = layout.fields[i].read(event);
    layout.annotations.back().value = Cell::of(event.cpu);
    tracks_.add_instant(
        tracks_.of(*event.task, event.cpu, event.time), event.time,
        {.name_iid = layout.name, .annotations = layout.annotations, .stack = stack_of(event)});
  }

  // Perfetto derives a thread's states from context switches, which a lower level of detail lacks.
  void add_if_picked(const TaskSpan& span) {
    if (!span.is_picked || !selection_.has_task(span.task) || !selection_.range.touches(span.begin, span.end))
      return;
    const bool has_waker = span.waker.source == WakeSource::task;
    const std::array annotations{
        tracks_.annotate("tid", Cell::of(span.task.tid)),
        tracks_.annotate("lower_bound", Cell::integer(span.is_whole() ? 0 : 1)),
        tracks_.annotate("waker_tid", has_waker ? Cell::of(span.waker.task.tid) : Cell{})};
    tracks_.add_slice(fmt::format("{} {}", span.task.comm.view(), raw(span.task.tid)),
                      tracks_.named("Long waits"), clipped(span.begin), clipped(span.end),
                      {.name = to_string(span.state), .annotations = annotations});
  }

  void add(const Gap& gap) {
    if (!selection_.has_cpu(gap.cpu) || !selection_.range.touches(gap.begin, gap.end)) return;
    const std::string description = describe(gap, replay_.origin());
    const std::array annotations{
        tracks_.annotate("description", Cell::text(description)),
        tracks_.annotate("lost", gap.lost > 0 ? Cell{CellKind::unsigned_integer, gap.lost} : Cell{})};
    tracks_.add_slice(gap.cpu == Cpu::none ? "All CPUs" : "CPU " + std::to_string(raw(gap.cpu)),
                      tracks_.named("Gaps"), clipped(gap.begin), clipped(gap.end),
                      {.name = to_string(gap.reason), .annotations = annotations});
    if (gap.reason != GapReason::lost) return;
    // This raises Perfetto's own notice of lost data.
    for (const Cpu cpu : gap.cpu == Cpu::none ? std::span(replay_.info().cpus) : std::span(&gap.cpu, 1)) {
      stream_.add(std::nullopt, trace_packet::kFtraceEvents, [&](Message& bundle) {
        bundle.add_uint32(ftrace_bundle::kCpu, raw(cpu));
        bundle.add_bool(ftrace_bundle::kLostEvents, true);
      });
    }
  }

  void add(const Fault& fault) {
    const auto add_finding = [&](const Finding& finding, Time begin, Time end, std::string_view name) {
      const std::string evidence = join(finding.evidence, "; "), stack = fold(finding.stack);
      const std::array annotations{tracks_.annotate("severity", Cell::text(to_string(finding.severity))),
                                   tracks_.annotate("cpu", Cell::of(finding.cpu)),
                                   tracks_.annotate("tid", Cell::of(finding.tid)),
                                   tracks_.annotate("evidence", Cell::text(evidence)),
                                   tracks_.annotate("stack", with_stacks_ ? Cell::text(stack) : Cell{})};
      tracks_.add_slice(std::string(to_string(finding.kind)), tracks_.named("Findings"),
                        clipped(std::max(begin, replay_.origin())), clipped(end),
                        {.name = name, .annotations = annotations});
    };
    const Finding& cause = fault.cause;
    add_finding(cause, cause.start, cause.end, cause.summary);
    for (const Finding& effect : fault.effects) add_finding(effect, effect.start, effect.end, effect.summary);
    // For a repeat, only the time and the function are known.
    const Finding repeat{.kind = cause.kind, .severity = cause.severity};
    for (const TimeRange& time : fault.repeats)
      add_finding(repeat, time.begin, time.end, "Repeated in the same function: " + cause.summary);
  }

  Replay& replay_;
  const Selection& selection_;
  bool with_stacks_;
  std::vector<ChosenType> chosen_;
  std::vector<InstantLayout> layouts_;  // by TypeId
  PacketStream stream_;
  Tracks tracks_;
  Diagnoser diagnoser_;
  std::optional<Schedule> schedule_;
};

}  // namespace
}  // namespace kreel::analyzer::perfetto

namespace kreel::analyzer {

Warnings export_perfetto(Replay& replay, std::span<const std::string> selectors, bool with_stacks,
                         const OutputFile& file) {
  perfetto::Exporter exporter(replay, selectors, with_stacks, file);
  replay.run();
  return exporter.finish();
}

}  // namespace kreel::analyzer
