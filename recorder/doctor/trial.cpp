#include "recorder/doctor/trial.h"

#include <unistd.h>

#include <algorithm>

#include "recorder/machine/clock.h"
#include "recorder/perf/ring.h"
#include "recorder/sources/events/refusal.h"

namespace kreel::recorder {
namespace {

PerfEvent open_event(const PlannedEvent& event, PerfPlace place) try {
  return {event.attr, place};
} catch (const SystemError& error) {
  throw explain_refusal(event.type.name, event.attr, error.code());
}

}  // namespace

Trial::Trial(Tracefs& tracefs, const std::vector<std::string>& selectors, const EventOptions& options)
    : probes_(tracefs) {
  std::vector<Selection> selections;
  for (const std::string& text : selectors) {
    for (EventSelector& selector : parse_selector(text)) selections.push_back({std::move(selector)});
  }
  events_ = plan_events(selections, options, tracefs, probes_);
}

void Trial::open(bool for_all_tasks) const {
  for (const PlannedEvent& event : events_) {
    open_event(event, {event.cpus.empty() ? own_place().cpu : event.cpus.front(),
                       for_all_tasks ? Tid::unknown : Tid{gettid()}});
  }
}

void Trial::sample(const std::function<void()>& provoke) const {
  using namespace std::chrono_literals;
  // The thread may migrate, so each attempt opens the event on the thread's current CPU.
  for (int attempt = 0; attempt < 20; ++attempt) {
    const Cpu cpu = own_place().cpu;
    Ring ring(cpu, page_size(), page_size());
    PerfEvent event = open_event(events_.at(0), {cpu, Tid{gettid()}});
    event.write_into(ring.descriptor());
    event.enable();
    bool has_sample = false;
    for (const Duration end = thread_cpu_time() + 20ms; !has_sample && thread_cpu_time() < end;) {
      provoke();
      ring.snapshot();
      ring.read([&](const perf_event_header& header, ByteSpan) {
        has_sample |= header.type == PERF_RECORD_SAMPLE;
      });
    }
    if (has_sample) return;
  }
  throw Error("the kernel accepts " + events_[0].type.name + ", but gives no samples of it");
}

}  // namespace kreel::recorder
