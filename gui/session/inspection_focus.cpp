// Describes what the Inspector has found.
#include <fmt/core.h>

#include "analyzer/timeline/viewport.h"
#include "format/base/units.h"
#include "gui/session/focus.h"
#include "gui/session/words.h"

namespace kreel::gui {
namespace {

using timeline::task_label;

std::string on_cpu(Cpu cpu) { return cpu == Cpu::none ? "" : fmt::format(" on CPU {}", raw(cpu)); }

std::string waker_words(const timeline::Wakeup& wakeup) {
  switch (wakeup.source) {
    case WakeSource::task:
      return task_label(wakeup.waker);
    case WakeSource::softirq:
      return "a softirq";
    case WakeSource::interrupt:
      return "an interrupt";
    case WakeSource::unknown:
      break;
  }
  return "something that the trace does not name";
}

void describe_span(Focus& focus, const timeline::InspectedSpan& span, Time origin) {
  const bool is_idle = span.task.tid == Tid::idle;
  const std::string length =
      (span.is_whole ? "" : "at least ") + format_duration(timeline::length(span.range));
  focus.title = is_idle ? fmt::format("CPU {} idle for {}", raw(span.cpu), length)
                        : fmt::format("{}: {} for {}", task_label(span.task),
                                      state_words(span.state, span.kind, span.cpu), length);
  focus.notes.push_back("From " + time_words(span.range.begin, origin) +
                        (span.state == TaskState::running    ? on_cpu(span.cpu)
                         : is_asleep(span.state) && !is_idle ? ", " + state_words(span.state)
                                                             : ""));
  if (!span.is_whole) focus.notes.emplace_back("The trace does not show both of its ends.");
  focus.range = span.range;
  if (!is_idle) focus.place.tid = span.task.tid;
  if (span.state == TaskState::running || is_idle) focus.place.cpu = span.cpu;
  Focus::Section holders{.heading = "Who had the CPU"};
  for (const timeline::CpuHolder& holder : span.holders) {
    holders.add_link(fmt::format("{} for {}{}", task_label(holder.task), holder.is_sampled ? "about " : "",
                                 format_duration(holder.time)),
                     {{.cpu = span.cpu}, holder.example});
  }
  if (!holders.fields.empty()) focus.sections.push_back(std::move(holders));
  if (!span.stack.empty())
    focus.sections.push_back({.heading = "Stack when it left the CPU", .stack = span.stack});
}

void describe_call(Focus& focus, const timeline::InspectedCall& call, Time origin) {
  focus.title =
      fmt::format("{}: {} for {}{}", task_label(call.task), call.name, call.has_returned ? "" : "at least ",
                  format_duration(timeline::length(call.range)));
  focus.notes.push_back("From " + time_words(call.range.begin, origin));
  if (!call.has_returned) focus.notes.emplace_back("It had not returned by the end of the trace.");
  focus.range = call.range;
  focus.place.tid = call.task.tid;
  if (!call.fields.empty())
    focus.sections.push_back({.heading = "Arguments and result", .fields = call.fields});
  if (const auto& wait = call.longest_wait) {
    focus.sections.push_back({.heading = "Its longest wait"});
    focus.sections.back().add_link(state_words(*wait) + " for " + format_duration(wait->duration()),
                                   {focus.place, wait->begin + wait->duration() / 2});
  }
  if (!call.stack.empty()) focus.sections.push_back({.heading = "Stack", .stack = call.stack});
}

std::string request_words(const timeline::InspectedRequest& request) {
  return fmt::format("{}: {} for {}", request.disk_name, request.operation,
                     format_duration(timeline::length(request.range)));
}

void describe_request(Focus& focus, const timeline::InspectedRequest& request, Time origin) {
  focus.title = request_words(request);
  focus.notes.push_back("From " + time_words(request.range.begin, origin));
  focus.range = request.range;
  focus.place.disk = request.disk;
  Focus::Section section{
      .heading = "Request", .fields = {{"sector", std::to_string(request.sector)}}, .stack = request.stack};
  if (request.error != 0) section.fields.emplace_back("errno", std::to_string(request.error));
  if (raw(request.task.tid) > 0)
    section.add_link("Queued by " + task_label(request.task),
                     {{.tid = request.task.tid}, request.range.begin});
  focus.sections.push_back(std::move(section));
}

// Their section goes before the first stack, which can be long.
void list_requests(Focus& focus, std::span<const timeline::InspectedRequest> requests) {
  Focus::Section section{.heading = "The longest disk requests meanwhile"};
  for (const timeline::InspectedRequest& request : requests)
    section.add_link(request_words(request) + ", by " + task_label(request.task), request.spot());
  const auto has_stack = [](const Focus::Section& one) { return !one.stack.empty(); };
  if (!requests.empty())
    focus.sections.insert(std::ranges::find_if(focus.sections, has_stack), std::move(section));
}

void describe_event(Focus& focus, const timeline::EventRow& event, Time origin) {
  if (!focus.title.empty()) {
    focus.sections.push_back(
        {.heading = event.type->name + " at " + time_words(event.time, origin), .stack = *event.stack});
    return;
  }
  focus.title = event.type->name;
  focus.notes.push_back("At " + time_words(event.time, origin) + on_cpu(event.cpu) + ", in " +
                        task_label(event.task));
  focus.range = {event.time, event.time};
  focus.place.cpu = event.cpu;
  if (raw(event.task.tid) > 0) focus.place.tid = event.task.tid;
  if (!event.fields.empty()) focus.sections.push_back({.heading = "Fields", .fields = event.fields});
  if (!event.stack->empty()) focus.sections.push_back({.heading = "Stack", .stack = *event.stack});
}

}  // namespace

Focus focus_on(timeline::Inspection inspection, Time origin) {
  Focus focus;
  if (inspection.span) describe_span(focus, *inspection.span, origin);
  if (inspection.call) describe_call(focus, *inspection.call, origin);
  if (inspection.request) describe_request(focus, *inspection.request, origin);
  list_requests(focus, inspection.requests);
  if (inspection.event) describe_event(focus, *inspection.event, origin);
  if (const auto& wakeup = inspection.wakeup) {
    focus.sections.push_back(
        {.heading = "Woken by " + waker_words(*wakeup),
         .fields = {{"at", time_words(wakeup->time, origin) + on_cpu(wakeup->cpu)},
                    {"waited", format_duration(elapsed(wakeup->time, wakeup->ran)) + " for a CPU"}},
         .stack = wakeup->stack});
    if (wakeup->preempted > Duration{})
      focus.sections.back().fields.emplace_back("preempted",
                                                "for " + format_duration(wakeup->preempted) + " since then");
  }
  focus.inspection = std::move(inspection);
  return focus;
}

}  // namespace kreel::gui
