// Converts a perf.data into a trace, which is smaller, opens faster and can include kernel symbols.
#include "analyzer/files/import/import.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/files/open/open_perf_data.h"
#include "analyzer/render/output_file.h"
#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/program.h"
#include "format/base/units.h"
#include "format/base/whole_input.h"

namespace kreel::analyzer {
namespace {

std::string read_kallsyms(const std::string& path) {
  constexpr size_t kMostBytes = size_t{256} << 20;
  auto text = read_whole_input(open_file(path, O_RDONLY).get(), kMostBytes, path);
  if (!text) throw Error(path + " is over 256 MiB, too large for a copy of /proc/kallsyms");
  return std::move(*text);
}

int run_import(const Command& command, Arguments arguments) {
  std::string input;
  std::optional<std::string> output, kallsyms, formats;
  Options options;
  options.value("-o,--output", "OUT", "The trace to write, or - for standard output", store(output));
  options.value("--kallsyms", "FILE", "A copy of the recorded machine's /proc/kallsyms", store(kallsyms));
  options.value("--formats", "FILE", "If perf was killed: a finished perf.data of the same events and kernel",
                store(formats));
  options.argument("FILE", "The perf.data, or - for standard input", store(input));
  if (!command.parse(options, arguments)) return 0;
  if (!output) throw UsageError("name the trace to write with -o OUT");

  perf_data::ImportOptions how;
  if (kallsyms) {
    refuse_to_replace(*output, *kallsyms, "the kallsyms");
    how.kallsyms = read_kallsyms(*kallsyms);
  }
  std::optional<perf_data::PerfInput> format_source;
  if (formats) {
    refuse_to_replace(*output, *formats);
    how.formats = &format_source.emplace(open_perf_data(*formats));
  }
  OutputFile file(*output, input);
  if (::isatty(file.fd()) != 0) throw UsageError(file.name() + " is a terminal; name a file for the trace");
  DescriptorSink sink(file.fd(), file.name());
  perf_data::ImportResult result = perf_data::import_perf_data(open_perf_data(input), sink, how);
  file.commit();

  if (!result.is_complete)
    result.warnings.push_back({WarningCode::unfinished, "the perf.data is unfinished, and so is the trace"});
  if (result.lost > 0)
    result.warnings.push_back(
        {WarningCode::gap, "perf lost " + format_count(result.lost, "event") + "; 'kreel info' says when"});
  print_warnings(result.warnings);
  print_message("kreel",
                fmt::format("wrote {} to {}", format_count(result.samples, "event"), printable(file.name())));
  return 0;
}

}  // namespace

void add_import_command(std::vector<Command>& all) {
  all.push_back({.name = "import",
                 .summary = "Convert a perf.data to a trace (other commands also read it directly)",
                 .examples = "kreel import perf.data -o trace.kreel --kallsyms kallsyms.txt\n"
                             "perf record -o - -g -- make | kreel import - -o trace.kreel",
                 .group = CommandGroup::share,
                 .run = run_import});
}

}  // namespace kreel::analyzer
