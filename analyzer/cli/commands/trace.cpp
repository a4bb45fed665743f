// Prints events as they are replayed. Unlike an analysis, it holds no result.
#include <algorithm>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/live_options.h"
#include "analyzer/print/event_printer.h"
#include "analyzer/replay/event_match.h"

namespace kreel {
namespace {

constexpr size_t kOutputBlock = 64 << 10;

// For each type, the filters of which an event must pass one. Without a selector: all samples, and marks.
std::vector<std::vector<Filter>> choose_events(const TraceInfo& info,
                                               const std::vector<std::string>& selectors) {
  std::vector<std::vector<Filter>> filters(info.types.size());
  for (const std::string& selector : selectors) {
    for (EventMatch& match : match_events(info, selector))
      filters[raw(match.type->id)].push_back(std::move(match.filter));
  }
  for (const EventType& type : info.types) {
    const bool by_default = type.is_sample() || type.name == note_name(Note::mark);
    if (selectors.empty() && by_default) filters[raw(type.id)].emplace_back("", type);
  }
  return filters;
}

void print_events(Replay& replay, const std::vector<std::string>& selectors, EventPrinter& printer) {
  const Selection& selection = replay.selection();
  const auto filters = choose_events(replay.info(), selectors);
  std::string out(printer.header());
  const auto flush = [&out] {
    print(out);
    out.clear();
  };
  const auto on_event = [&](const Event& event) {
    const auto passes = [&](const Filter& filter) { return filter.matches(event); };
    if (!selection.has(event) || std::ranges::none_of(filters[raw(event.type->id)], passes)) return;
    printer.append(out, event);
    if (out.size() >= kOutputBlock) flush();
  };
  for (const EventType& type : replay.info().types) {
    if (!filters[raw(type.id)].empty()) replay.on(type, on_event, Edges::include);
  }
  replay.on_gap([&](const Gap& gap) {
    if (selection.has_cpu(gap.cpu)) printer.append(out, gap);
  });
  if (!replay.trace().is_file()) {
    replay.on_progress([&](Time /*reached*/) {
      flush();  // the next step may wait for the recorder
      return true;
    });
  }
  replay.read_options().range = selection.range;
  replay.run();
  flush();
}

int run(const Command& command, Arguments arguments) {
  std::vector<std::string> selectors;
  bool without_stacks = false;
  LiveOptions input(arguments);
  FormatOptions output;
  Options options;
  options.value("-e,--event", "SELECTOR", "Only these events, filtered as the kernel would",
                collect(selectors));
  options.flag("--no-stacks", "Leave stacks out", without_stacks);
  input.declare(options);
  output.declare(options);
  if (!input.parse(command, options)) return 0;

  const OutputFormat format = output.format();
  LiveReplay open(input);
  EventPrinter printer(open.replay(), format, !without_stacks);
  print_events(open.replay(), selectors, printer);
  print_warnings(open.replay().warnings());
  return open.finish();
}

}  // namespace

void add_trace_command(std::vector<Command>& all) {
  all.push_back({.name = "trace",
                 .summary = "Print events in time order, as the kernel would, with their stacks",
                 .examples = "kreel trace --from 1.5s --to 1.6s trace.kreel\n"
                             "kreel trace -e 'sched:sched_switch/prev_state & 2/' --json trace.kreel\n"
                             "kreel trace --live -e 'syscalls:sys_enter_open*' -- make",
                 .group = CommandGroup::inspect,
                 .run = run});
}

}  // namespace kreel
