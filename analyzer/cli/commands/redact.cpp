// `kreel redact` writes a copy of a trace with private data replaced, for sharing.
#include "analyzer/files/redact/redact.h"

#include <algorithm>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/rewrite_options.h"
#include "analyzer/files/open/open_trace.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {
namespace {

int run_redact(const Command& command, Arguments arguments) {
  RewriteOptions files;
  RedactOptions wanted;
  Options options;
  files.declare(options);
  options.flag("--strip-symbols", "Also drop the function names and build ids of user code",
               wanted.strip_symbols);
  if (!command.parse(options, arguments)) return 0;

  const TraceReader trace = open_trace(files.input());
  const std::unique_ptr<Rewrite> redact = make_redact_stage(wanted);
  files.save(trace, std::array{redact.get()});
  const auto has_stack_copies = [](const EventType& type) { return StackCopyFields::of(type).has_value(); };
  if (std::ranges::any_of(trace.info().types, has_stack_copies))
    print_warnings(
        {{WarningCode::left_out,
          "stack copies were dropped; to keep the frames unwound from them, run 'kreel symbolize' first"}});
  return 0;
}

}  // namespace

void add_redact_command(std::vector<Command>& all) {
  all.push_back({.name = "redact",
                 .summary = "Write a copy with pseudonyms for names, paths, text and addresses",
                 .examples = "kreel redact -o public.kreel trace.kreel\n"
                             "kreel info --privacy public.kreel",
                 .group = CommandGroup::share,
                 .run = run_redact});
}

}  // namespace kreel::analyzer
