// How long interrupt handlers, softirqs and tasklets ran.
#include <fmt/core.h>

#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/interrupts/interrupts.h"
#include "analyzer/replay/bare_metal.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Far longer than any handler needs, and longer than most pauses of a virtual CPU on a busy host.
constexpr Duration kTooLong = 200ms;

class IrqLatency final : public LatencyAnalysis {
 public:
  IrqLatency()
      : LatencyAnalysis({.title = "Time in handlers",
                         .name_heading = "HANDLER",
                         .subject_columns = {{"kind", "KIND", kKey}, {"number", "NUMBER", kKey}}}) {}

  void next_interval() override {
    LatencyAnalysis::next_interval();
    slow_.clear();
  }

 private:
  void subscribe(Replay& replay) override {
    interrupts_ = &replay.model<Interrupts>();
    if (interrupts_->types().empty()) throw MissingEvents(replay, "interrupt events", "--preset irq -a");
    if (lists_outliers()) interrupts_->keep_stacks();
    interrupts_->on_span([this](const InterruptSpan& span) { add(span); });
    take_unpaired_from(interrupts_->unpaired());
  }

  // A handler's SubjectId has the same number as its InterruptHandlerId.
  SubjectId subject_of(InterruptHandlerId id) {
    for (; subject_count_ <= raw(id); ++subject_count_) {
      const InterruptHandler& handler = interrupts_->handler(InterruptHandlerId{subject_count_});
      const bool is_tasklet = handler.kind == InterruptKind::tasklet;
      const Value number = is_tasklet ? Value() : Identifier{static_cast<int64_t>(handler.number)};
      add_subject({handler.name, {to_string(handler.kind), number}, !is_tasklet});
    }
    return SubjectId{raw(id)};
  }

  void add(const InterruptSpan& span) {
    const Cpu cpu = span.start.cpu;
    if (measure({subject_of(span.handler), span.start, span.end, cpu, span.end_stack}) == nullptr) return;
    const Duration duration = span.end - span.start.time;
    if (duration < kTooLong) return;
    const InterruptHandler& handler = interrupts_->handler(span.handler);
    // A tasklet is slightly shorter than the softirq that runs it, but its name says more, so rank it first.
    slow_.offer(handler.kind == InterruptKind::tasklet ? duration + duration / 10 : duration, [&] {
      return Finding{
          .kind = FindingKind::slow_interrupt,
          .weight = std::chrono::duration<double>(duration).count(),
          .summary = fmt::format(
              "The {} {} ran for {} on CPU {}{}", to_string(handler.kind), handler.name,
              format_duration(duration), raw(cpu),
              is_bare_metal(replay().info()) ? "" : ", unless the hypervisor had paused that virtual CPU"),
          .start = span.start.time,
          .end = span.end,
          .cpu = cpu,
          .command = {"latency", "irq", "--than", fmt::format("{}ms", kTooLong / 1ms), "--detail"}};
    });
  }

  uint64_t visit_open() override {
    const std::vector<InterruptSpan> open = interrupts_->open_spans();
    for (const InterruptSpan& span : open) still_open(subject_of(span.handler), span.start);
    return open.size();
  }

  void conclude(Report& report) override {
    for (const auto& slow : slow_.sorted()) report.findings.push_back(slow.item);
  }

  Interrupts* interrupts_ = nullptr;
  uint32_t subject_count_ = 0;
  Longest<Finding> slow_{1};
};

}  // namespace

void add_latency_irq_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency irq",
                 .summary = "How long interrupt handlers, softirqs and tasklets ran",
                 .examples = "kreel latency irq trace.kreel\n"
                             "kreel latency irq --by cpu --than 1ms trace.kreel",
                 .preset = "irq",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<IrqLatency>(); }});
}

}  // namespace kreel::analyzer
