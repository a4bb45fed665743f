#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/cli/sql_shell.h"
#include "analyzer/files/open/open_trace.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

int run_sql(const Command& command, Arguments arguments) {
  std::vector<std::string> paths, words;
  std::optional<std::string> query;
  std::vector<std::string> files;
  bool without_header = false, with_stats = false;
  SelectionOptions selection;
  SymbolOptions symbols;
  FormatOptions output;
  Options options;
  options.argument("FILE", "The trace, a folder of traces, or - for standard input", collect(paths));
  options.argument("[QUERY...]",
                   "More traces of the host, and then the SQL to run (default: standard input, or a shell)",
                   collect(words));
  options.value("-f,--file", "QUERY.sql", "Run the statements in this file, before QUERY", collect(files));
  selection.declare(options);
  symbols.declare(options);
  output.declare(options);
  options.flag("--no-header", "Leave out the names of the columns", without_header);
  options.flag("--stats", "Say how much of the trace each statement read", with_stats);
  if (!command.parse(options, arguments)) return 0;

  for (const std::string& word : words) {
    if (query) throw UsageError("unexpected argument '" + word + "'; put the whole query in quotes");
    std::error_code ignored;
    const bool is_trace =
        has_trace_name(std::filesystem::path(word).filename().native()) || is_trace_folder(word);
    is_trace&& std::filesystem::exists(word, ignored) ? paths.push_back(word) : void(query = word);
  }
  const bool lacks_query = !query && files.empty();
  if (paths.front() == "-" && (lacks_query || std::ranges::count(files, "-") > 0))
    throw UsageError("the trace comes on standard input, so give the query as an argument or in a file");
  if (query && trim(*query).empty()) throw UsageError("the query is empty; try '.tables'");
  const OutputFormat format = output.format();
  if (without_header && format == OutputFormat::json)
    throw UsageError("--no-header is for text and CSV; JSON names each value");
  TraceReader trace = open_trace_as_file(paths);
  TraceDatabase database(trace, selection.apply(trace), symbols);
  SqlSession session{database, format, !without_header, with_stats};
  for (const std::string& file : files) session.run_file(file);
  if (query) session.run(*query);
  if (lacks_query) ::isatty(STDIN_FILENO) != 0 ? run_sql_shell(session) : session.run_file("-");
  return 0;
}

}  // namespace

void add_sql_command(std::vector<Command>& all) {
  all.push_back({.name = "sql",
                 .summary = "Query events, tasks, scheduling, stacks and counters with SQL",
                 .examples = "kreel sql trace.kreel .tables\n"
                             "kreel sql trace.kreel 'SELECT comm, count(*) FROM events GROUP BY comm'\n"
                             "kreel sql trace.kreel -f run_time.sql --csv\n"
                             "kreel sql trace.kreel",
                 .group = CommandGroup::inspect,
                 .run = run_sql});
}

}  // namespace kreel::analyzer
