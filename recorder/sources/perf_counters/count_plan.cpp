#include "recorder/sources/perf_counters/count_plan.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "format/base/strings.h"
#include "format/model/count_notes.h"
#include "recorder/perf/perf_event.h"
#include "recorder/sources/events/counters.h"
#include "recorder/sources/events/refusal.h"

namespace kreel::recorder {
namespace {

void refuse_sampling_attributes(const EventSelector& selector) {
  const auto refuse = [&](std::string_view why) {
    return error_at(selector.source, selector.name_position, fmt::format("{}; record it with -e", why));
  };
  if (selector.is_probe() || selector.kind == SelectorKind::breakpoint)
    throw refuse("probes and breakpoints cannot be counted");
  for (const char* name : {"stack", "max-stack", "freq", "period"}) {
    if (selector.attributes.has(name))
      throw refuse(fmt::format("an event that is counted has no samples, and so no '{}'", name));
  }
}

CountedEvent for_counting(const PlannedEvent& planned) {
  const std::string modifiers = parse_selector(planned.type.selector).at(0).modifiers;
  CountedEvent event{.name = planned.type.name + (modifiers.empty() ? "" : ":" + modifiers),
                     .attr = planned.attr,
                     .cpus = planned.cpus};
  event.attr.sample_period = event.attr.sample_type = 0;
  event.attr.sample_id_all = 0;
  event.attr.precise_ip = 0;
  event.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  event.kernel_filter = filter_for_kernel(planned.type.filter, planned.type);
  event.notes = make_count_type(event.name);
  event.notes.filter = planned.type.filter;
  for (const std::string_view name : {std::string_view("alias"), kSplitLockAttribute}) {
    if (const auto value = planned.type.attributes.get(name)) event.notes.attributes.set(name, *value);
  }
  return event;
}

bool may_count_the_kernel() {
  perf_event_attr attr = dummy_attr();
  attr.exclude_kernel = 0;
  return try_event(attr) != EACCES;
}

// The reason why the event cannot be counted, if there is one.
std::optional<std::string> find_obstacle(const CountedEvent& event, const Target& target) {
  const perf_event_attr& attr = event.attr;
  const bool is_switch =
      attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr.config == PERF_COUNT_SW_CPU_MIGRATIONS;
  if (attr.type == PERF_TYPE_SOFTWARE && is_switch && attr.exclude_kernel)
    return "this happens only in the kernel, which is left out";
  // Time that a task spends on other CPUs would look like multiplexing.
  if (event.is_hardware() && target.follows_threads() && !target.scope.cpus.empty())
    return "hardware counters follow either tasks or CPUs; leave out -C, or -p and -t";
  try {
    const bool is_for_cpu = !event.cpus.empty() && !target.follows_threads();
    const PerfEvent trial(attr,
                          is_for_cpu ? PerfPlace{event.cpus.front()} : PerfPlace{Cpu::none, Tid{gettid()}});
    return std::nullopt;
  } catch (const SystemError& error) {
    const int code = error.code();
    if (!event.is_hardware() || (code != ENOENT && code != ENODEV && code != EOPNOTSUPP && code != EINVAL))
      throw explain_refusal(event.name, attr, code);
    if (!event.cpus.empty() && target.follows_threads())
      return "this counter cannot follow a task; record with -a";
    return "this machine has no such hardware counter, as is usual in a virtual machine";
  }
}

void add_counted(std::vector<CountedEvent>& events, CountedEvent event) {
  const auto same = std::ranges::find_if(events, [&](const CountedEvent& other) {
    return other.name == event.name && other.notes.filter == event.notes.filter;
  });
  same == events.end() ? events.push_back(std::move(event))
                       : same->notes.attributes.set_all(event.notes.attributes);
}

}  // namespace

std::vector<CountedEvent> describe_counts(EventSelector selector, const EventOptions& options,
                                          Tracefs& tracefs) {
  refuse_sampling_attributes(selector);
  if (find_counter(selector.name)) {
    // Keeps plan_events from testing whether the counter can be sampled, and from giving it a frequency.
    selector.attributes.erase("optional");
    selector.attributes.set("period", "1");
  }
  Probes no_probes(tracefs);
  std::vector<CountedEvent> events;
  for (const PlannedEvent& planned : plan_events({{std::move(selector)}}, options, tracefs, no_probes))
    events.push_back(for_counting(planned));
  return events;
}

CountPlan plan_counts(const std::vector<std::string>& selectors, EventOptions options, const Target& target,
                      Tracefs& tracefs) {
  CountPlan plan;
  if (selectors.empty()) return plan;
  if (!options.exclude_user && !options.exclude_kernel && !may_count_the_kernel()) {
    options.exclude_kernel = true;
    plan.warnings.emplace_back("no permission to count in the kernel, so counts cover user space only");
  }
  std::map<std::string, std::vector<std::string>> left_out;  // event names by reason
  for (const EventSelector& selector : parse_selector(join(selectors, ","))) {
    for (CountedEvent& event : describe_counts(selector, options, tracefs)) {
      event.notes.whole_machine = target.scope.all_tasks();
      if (const auto obstacle = find_obstacle(event, target); !obstacle) {
        add_counted(plan.events, std::move(event));
      } else if (selector.attributes.has("optional")) {
        left_out[*obstacle].push_back(event.name);
      } else {
        throw Error(fmt::format("cannot count {}: {}", event.name, *obstacle));
      }
    }
  }
  for (const auto& [why, names] : left_out)
    plan.warnings.push_back(fmt::format("not counting {}: {}", join(names, ", "), why));
  if (plan.events.empty())
    throw Error(left_out.empty() ? "this machine has none of the events to count" : plan.warnings.back());
  return plan;
}

}  // namespace kreel::recorder
