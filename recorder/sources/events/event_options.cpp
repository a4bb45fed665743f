#include "recorder/sources/events/event_options.h"

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/selectors/filter_text.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/bpf_support.h"
#include "recorder/sources/user_symbols/stack_copier.h"

namespace kreel::recorder {
namespace {

std::string highest_frequency() {
  if (auto rate = read_sysctl("kernel.perf_event_max_sample_rate")) return *rate;
  throw UsageError("kernel.perf_event_max_sample_rate cannot be read; give a number");
}

}  // namespace

void EventOptions::declare(Options& options) {
  options.value("-e,--event", "SELECTOR", "Events, as sys:name[/FILTER/ATTRIBUTE/.../][,...]",
                [this](std::string_view text) {
                  last_group_ = selections.size();
                  for (EventSelector& selector : parse_selector(text))
                    selections.push_back({std::move(selector)});
                });
  options.value("--filter", "FILTER", "A kernel filter for the events of the -e before it",
                [this](std::string_view text) { add_filter(trim(text)); });
  options.value("--bpf-filter", "PROG.o",
                "A compiled BPF filter for the -e before it; returning 0 drops an event",
                [this](std::string_view path) { add_bpf_filter(path); });
  options.flag("-g,--stacks", "Record call stacks", stacks);
  options.value("--call-graph", "fp|dwarf[,SIZE]",
                "Record stacks by frame pointers, or by copying user stacks (default: 8K)",
                [this](std::string_view text) {
                  stacks = true;
                  stack_copy_bytes = parse_call_graph(text);
                });
  options.flag("--no-user-symbols", "Do not store the names of user functions", no_user_symbols);
  options.flag("--unsafe-return-probes", "Allow a uretprobe even if it can kill the probed program",
               unsafe_return_probes);
  options.value("-F,--freq", "HZ|max", "Samples per second for clocks and hardware counters",
                [this](std::string_view text) {
                  frequency = parse_count(text == "max" ? highest_frequency() : std::string(text));
                  if (frequency == 0U) throw UsageError("the frequency must be 1 or more");
                });
  options.flag("--exclude-user", "Leave out user space, in samples of counters and in stacks", exclude_user);
  options.flag("--exclude-kernel", "Leave out the kernel, in samples of counters and in stacks",
               exclude_kernel);
}

std::span<Selection> EventOptions::last_group() {
  if (selections.empty()) throw UsageError("it must follow the -e that it applies to");
  return std::span(selections).subspan(last_group_);
}

void EventOptions::add_filter(std::string_view filter) {
  for (Selection& selection : last_group()) {
    selection.selector.filter = join_filters(selection.selector.filter, filter);
  }
}

void EventOptions::add_bpf_filter(std::string_view path) {
  require_bpf_support();
  for (Selection& selection : last_group()) selection.bpf_filters.emplace_back(path);
}

}  // namespace kreel::recorder
