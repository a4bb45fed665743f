#include "recorder/sources/events/event_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"
#include "format/system/kernel/kernel_version.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/perf/perf_event.h"
#include "recorder/sources/events/counters.h"
#include "recorder/sources/events/own_activity.h"
#include "recorder/sources/events/selections.h"
#include "recorder/sources/user_symbols/stack_copier.h"

namespace kreel::recorder {
namespace {

constexpr uint64_t kDefaultFrequency = 999;

uint64_t kernel_limit(std::string_view sysctl, uint64_t fallback) {
  return to_integer<uint64_t>(read_sysctl(sysctl).value_or("")).value_or(fallback);
}

void set_rate(PlannedEvent& event, EventSelector& selector) {
  const auto period = count_attribute(selector, "period");
  auto frequency = count_attribute(selector, "freq");
  if (period && frequency)
    throw error_at(selector.source, selector.name_position, "give freq= or period=, not both");
  if (period) event.attr.sample_period = *period;
  if (!frequency) return;
  if (const uint64_t most = kernel_limit("kernel.perf_event_max_sample_rate", *frequency);
      *frequency > most) {
    warn(fmt::format("sampling {} at {} Hz, the most that kernel.perf_event_max_sample_rate allows",
                     selector.name, most));
    frequency = most;
    selector.attributes.set("freq", std::to_string(most));
  }
  event.attr.freq = 1;
  event.attr.sample_freq = *frequency;
}

void set_stack(PlannedEvent& event, const EventSelector& selector, const EventOptions& options) {
  if (!selector.attributes.has("stack")) return;
  event.attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
  event.attr.exclude_callchain_user = options.exclude_user || event.attr.exclude_user;
  event.attr.exclude_callchain_kernel = options.exclude_kernel || event.attr.exclude_kernel;
  if (event.type.find_field("__probe_ret_ip") != nullptr && !selector.is_uprobe() &&
      KernelVersion::parse(kernel_release()) < KernelVersion{5, 16}) {
    warn(fmt::format(
        "before Linux 5.16, the kernel cannot walk the stack from a return probe, so the stacks of "
        "{} lack their callers",
        selector.name));
  }
  const uint64_t most = std::min<uint64_t>(kernel_limit("kernel.perf_event_max_stack", 127), UINT16_MAX);
  const auto depth = count_attribute(selector, "max-stack");
  if (depth > most) warn(fmt::format("stacks stop at {} frames, as kernel.perf_event_max_stack says", most));
  event.most_frames = std::min(depth.value_or(most), most);
  if (depth) event.attr.sample_max_stack = static_cast<uint16_t>(event.most_frames);
}

PlannedEvent plan_tracepoint(EventSelector& selector, const EventOptions& options, Tracefs& tracefs,
                             Probes& probes) {
  PlannedEvent event{.probe = selector.is_probe() ? probes.add(selector, options.unsafe_return_probes) : ""};
  event.format = tracefs.format(selector.is_probe() ? event.probe : selector.name);
  event.type = event.format->type;
  event.type.source = selector.is_probe() ? EventSource::probe : EventSource::tracepoint;
  event.attr = base_attr(PERF_TYPE_TRACEPOINT, event.format->kernel_id);
  event.attr.sample_type |= PERF_SAMPLE_RAW;
  set_rate(event, selector);
  // These events count nanoseconds. Without PERF_SAMPLE_PERIOD, the kernel writes a sample per nanosecond.
  if (selector.name.starts_with("sched:sched_stat_") && event.attr.sample_period == 1) {
    event.attr.sample_type |= PERF_SAMPLE_PERIOD;
  }
  return event;
}

void apply_modifiers(perf_event_attr& attr, std::string_view modifiers) {
  const auto count = [&](char letter) {
    return static_cast<unsigned>(std::ranges::count(modifiers, letter));
  };
  if (count('u') + count('k') + count('h') > 0) {
    attr.exclude_user = count('u') == 0;
    attr.exclude_kernel = count('k') == 0;
    attr.exclude_hv = count('h') == 0;
  }
  attr.exclude_host = count('G') > 0 && count('H') == 0;
  attr.exclude_guest = count('H') > 0 && count('G') == 0;
  attr.exclude_idle = count('I') > 0;
  attr.precise_ip = std::min(count('p') + 3 * count('P'), 3U) & 3;
  while (count('P') > 0 && attr.precise_ip > 0 && try_event(attr) != 0)
    attr.precise_ip = (attr.precise_ip - 1) & 3;
}

// Like perf, this falls back to sampling only user space if the user may not sample the kernel.
void choose_modes(PlannedEvent& event, EventSelector& selector, const EventOptions& options) {
  const bool is_open = selector.modifiers.find_first_of("ukh") == std::string::npos;
  if (is_open && options.exclude_user) selector.modifiers += 'k';
  if (is_open && options.exclude_kernel) selector.modifiers += 'u';
  apply_modifiers(event.attr, selector.modifiers);
  if (!is_open || options.exclude_user || try_event(event.attr) != EACCES) return;
  selector.modifiers += 'u';
  apply_modifiers(event.attr, selector.modifiers);
  if (try_event(event.attr) == 0) {
    warn(fmt::format("no permission to sample the kernel, so {} covers user space only", selector.name));
  }
}

PlannedEvent plan_counter(EventSelector& selector, const EventOptions& options) {
  if (!selector.filter.empty()) {
    throw error_at(selector.source, selector.name_position, "only tracepoints and probes take a filter");
  }
  const bool is_breakpoint = selector.kind == SelectorKind::breakpoint;
  const Counter counter =
      is_breakpoint ? make_breakpoint(selector.name) : find_counter(selector.name).value();
  PlannedEvent event{.type = {.source = counter.source}, .attr = counter.attr, .cpus = counter.cpus};
  const bool has_rate = selector.attributes.has("freq") || selector.attributes.has("period");
  if (!has_rate && counter.is_continuous) {
    selector.attributes.set("freq", std::to_string(options.frequency.value_or(kDefaultFrequency)));
  }
  set_rate(event, selector);
  choose_modes(event, selector, options);

  const auto add_field = [&](std::string_view name) {
    event.type.add_field({.name = std::string(name), .c_type = "u64"});
  };
  add_field(sample_field::kPeriod);
  add_field(sample_field::kMode);
  // With a fixed period, PERF_SAMPLE_PERIOD would make a software event fire at every occurrence.
  if (event.attr.freq) event.attr.sample_type |= PERF_SAMPLE_PERIOD;
  event.type.print_format = R"("period=%llu", REC->sample_period)";
  // A stack's first frame already gives the address, but samples taken in a guest have no stack.
  if (!selector.attributes.has("stack") || event.attr.exclude_host) {
    add_field(sample_field::kIp);
    event.type.print_format = R"("ip=0x%llx period=%llu", REC->sample_ip, REC->sample_period)";
    event.attr.sample_type |= PERF_SAMPLE_IP;
  }
  if (counter.has_address) {
    add_field(sample_field::kAddress);
    event.type.print_format = R"("addr=0x%llx", REC->sample_addr)";
    event.attr.sample_type |= PERF_SAMPLE_ADDR;
  }
  return event;
}

PlannedEvent plan_event(Selection selection, const EventOptions& options, Tracefs& tracefs, Probes& probes) {
  EventSelector& selector = selection.selector;
  const bool is_counter = selector.kind == SelectorKind::counter || selector.kind == SelectorKind::breakpoint;
  if (is_counter && !selection.bpf_filters.empty())
    throw error_at(selector.source, selector.name_position, "only tracepoints and probes take --bpf-filter");
  PlannedEvent event =
      is_counter ? plan_counter(selector, options) : plan_tracepoint(selector, options, tracefs, probes);
  set_stack(event, selector, options);
  event.type.name = selector.name;
  check_selector(selector, event.type);
  if (options.stack_copy_bytes > 0 && event.has(PERF_SAMPLE_CALLCHAIN) && !event.attr.exclude_callchain_user)
    plan_stack_copy(options.stack_copy_bytes, event.attr, event.type);
  selector.attributes.erase("optional");
  if (selector.kind == SelectorKind::breakpoint) selector.modifiers.clear();
  event.type.selector = to_string(selector);
  event.type.filter = selector.filter;
  event.type.attributes = selector.attributes;
  if (event.attr.exclude_user) event.type.attributes.set("exclude-user");
  if (event.attr.exclude_kernel) event.type.attributes.set("exclude-kernel");
  event.type.whole_machine = selection.whole_machine;
  event.use = selection.use;
  if (is_for_bursts(event.use))
    event.type.attributes.set(kBurstAttribute, event.use == EventUse::disk_burst      ? "block"
                                               : event.use == EventUse::network_burst ? "drops"
                                                                                      : "kmemleak");
  event.bpf_filters = std::move(selection.bpf_filters);
  event.in_recorder = is_needed_in_recorder(selector);
  for (const std::string& filter : selection.triggers) event.triggers.emplace_back(filter, event.type);
  return event;
}

}  // namespace

std::vector<PlannedEvent> plan_events(const std::vector<Selection>& selections, const EventOptions& options,
                                      Tracefs& tracefs, Probes& probes) {
  if (options.exclude_user && options.exclude_kernel) {
    throw UsageError("--exclude-user and --exclude-kernel together leave nothing to record");
  }
  const std::vector<Selection> merged = merge_selections(expand_selections(selections, tracefs));
  const bool uses_tracefs = std::ranges::any_of(merged, [](const Selection& selection) {
    return selection.selector.kind == SelectorKind::tracepoint || selection.selector.is_probe();
  });
  if (uses_tracefs) probes.remove_stale();
  std::vector<PlannedEvent> events;
  for (const Selection& selection : merged) {
    try {
      events.push_back(plan_event(selection, options, tracefs, probes));
      events.back().type.id = TypeId{static_cast<uint32_t>(events.size() - 1)};
    } catch (const Error&) {
      if (!selection.selector.is_probe() || !selection.selector.attributes.has("optional")) throw;
    }
  }
  return events;
}

}  // namespace kreel::recorder
