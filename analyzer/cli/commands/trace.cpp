// Prints events as they are replayed. Unlike an analysis, it holds no result.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/live_options.h"
#include "analyzer/replay/chosen_events.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/event_text/event_printer.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kOutputBlock = 64 << 10;

// Without a selector: all samples, and marks.
std::vector<ChosenType> choose_events(const TraceInfo& info, const std::vector<std::string>& selectors) {
  std::vector<ChosenType> chosen = choose_types(info, selectors);
  for (const EventType* type : info.types_named(note_name(Note::mark))) {
    if (selectors.empty() && !type->is_sample()) chosen.push_back({type});
  }
  return chosen;
}

// Returns whether any event was printed.
bool print_events(Replay& replay, const std::vector<std::string>& selectors, EventPrinter& printer) {
  const Selection& selection = replay.selection();
  const std::vector<ChosenType> chosen = choose_events(replay.info(), selectors);
  std::string out(printer.header());
  const auto flush = [&out] {
    print(out);
    out.clear();
  };
  bool has_any = false;
  const auto on_event = [&](const Event& event) {
    has_any = true;
    printer.append(out, event);
    if (out.size() >= kOutputBlock) flush();
  };
  for (const ChosenType& type : chosen) type.subscribe(replay, on_event);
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
  return has_any;
}

int run_trace(const Command& command, Arguments arguments) {
  std::vector<std::string> selectors;
  bool without_stacks = false;
  LiveOptions input(arguments);
  FormatOptions output;
  Options options;
  options.value("-e,--event", "SELECTOR", "Print only these events; the selector may have a filter",
                collect(selectors));
  options.flag("--no-stacks", "Leave stacks out", without_stacks);
  input.declare(options);
  output.declare(options);
  if (!input.parse(command, options)) return 0;

  const OutputFormat format = output.format();
  LiveReplay open(input);
  EventPrinter printer(open.replay(), format, !without_stacks);
  const bool has_any = print_events(open.replay(), selectors, printer);
  Warnings warnings = open.replay().warnings();
  if (!has_any) warn_of_empty_selection(open.replay(), "event", warnings);
  print_warnings(warnings);
  return open.finish();
}

}  // namespace

void add_trace_command(std::vector<Command>& all) {
  all.push_back({.name = "trace",
                 .summary = "Print events in time order, in the kernel's format, with their stacks",
                 .examples = "kreel trace --from 1.5s --to 1.6s trace.kreel\n"
                             "kreel trace -e 'sched:sched_switch/prev_state & 2/' --json trace.kreel\n"
                             "kreel trace --live -e 'syscalls:sys_enter_open*' -- make",
                 .group = CommandGroup::inspect,
                 .run = run_trace});
}

}  // namespace kreel::analyzer
