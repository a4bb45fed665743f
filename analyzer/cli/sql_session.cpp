#include "analyzer/cli/sql_session.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "analyzer/cli/console.h"
#include "analyzer/query/rows/trace_tables.h"
#include "analyzer/query/sql/result_writers.h"
#include "analyzer/query/sql/schema.h"
#include "analyzer/render/output_file.h"
#include "format/base/error.h"
#include "format/base/program.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/base/whole_input.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kLargestScript = size_t{64} << 20;
constexpr int kMostNestedFiles = 16;
constexpr std::string_view kHelp =
    R"(A statement ends with a semicolon. Tab completes, and Ctrl-C stops a query.
.tables              List the tables
.schema TABLE        Show a table's columns
.mode text|json|csv  Choose how results are printed
.stats on|off        Say how much of the trace each statement read
.read FILE           Run the statements in a file
.quit                Leave the shell (or press Ctrl-D)
)";

// Prints a query's rows on standard output, and its warnings and statistics on standard error.
class PrintedResult final : public QueryResult {
 public:
  explicit PrintedResult(const SqlSession& session)
      : writer_(make_result_writer(session.format, session.with_header, print)),
        with_stats_(session.with_stats) {}

  void begin(std::span<const std::string> columns) override { writer_->begin(columns); }
  void add(std::span<const Cell> row) override { writer_->add(row); }
  void end(const QueryOutcome& outcome) override {
    writer_->end(outcome);
    print_warnings(outcome.warnings);
    if (!with_stats_) return;
    print_message("kreel",
                  fmt::format("read {} ({}) in {}; copied {} for joins",
                              format_count(outcome.chunks_read, "chunk"), format_size(outcome.bytes_read),
                              format_count(outcome.scans, "scan"), format_count(outcome.rows_copied, "row")));
  }

 private:
  std::unique_ptr<QueryResult> writer_;
  bool with_stats_;
};

size_t skip_space_and_comments(std::string_view script, size_t position) {
  for (;;) {
    position = std::min(script.find_first_not_of(" \t\r\n;", position), script.size());
    if (!script.substr(position).starts_with("--")) return position;
    position = std::min(script.find('\n', position), script.size());
  }
}

void list_tables(std::span<const RowTable> tables, QueryResult& result) {
  result.begin(std::array<std::string, 2>{"table", "holds"});
  for (const RowTable& table : tables)
    result.add(std::array{Cell::text(table.name), Cell::text(table.summary)});
  result.end({});
}

size_t choose(std::string_view command, std::string_view word, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, word);
  if (found == choices.end())
    throw UsageError(fmt::format("{} takes one of {}", command, join(choices, ", ")));
  return static_cast<size_t>(found - choices.begin());
}

}  // namespace

void SqlSession::run(std::string script) {
  if (script.starts_with("\xef\xbb\xbf")) script.erase(0, 3);
  // SQLite would stop at a zero byte. It also ends a comment only at a line feed, so convert lone CRs.
  if (script.find('\0') != std::string::npos)
    throw UsageError("the query is not text, or is in UTF-16; save it as UTF-8");
  if (script.find('\n') == std::string::npos) std::ranges::replace(script, '\r', '\n');

  for (size_t position = 0; (position = skip_space_and_comments(script, position)) < script.size();) {
    if (has_quit) return;
    if (script[position] == '.') {
      const size_t end = std::min(script.find('\n', position), script.size());
      run_command(std::string_view(script).substr(position, end - position));
      position = end;
    } else {
      PrintedResult result(*this);
      position = database.run(script, position, result);
    }
  }
}

void SqlSession::run_file(const std::string& path) {
  if (nested_files == kMostNestedFiles) throw UsageError(path + " reads itself with .read");
  const UniqueFd file = path == "-" ? UniqueFd(::dup(STDIN_FILENO)) : open_file(path, O_RDONLY);
  const std::string name = path == "-" ? "standard input" : path;
  refuse_to_replace("-", path, "the query");
  auto script = read_whole_input(file.get(), kLargestScript, name);
  if (!script) throw UsageError(name + " is too large to be a query");
  if (trim(*script).empty()) throw UsageError(name + " holds no query");
  SqlSession inner = *this;
  ++inner.nested_files;
  inner.run(std::move(*script));
}

void SqlSession::run_command(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t\r;") + 1);
  const std::string_view command = line.substr(0, line.find_first_of(" \t"));
  std::string_view argument = trim(line.substr(command.size()));
  if (argument.size() > 1 && argument.front() == argument.back() &&
      (argument[0] == '"' || argument[0] == '\''))
    argument = argument.substr(1, argument.size() - 2);

  if (command == ".tables") {
    PrintedResult result(*this);
    list_tables(database.tables(), result);
  } else if (command == ".schema") {
    const auto tables = database.tables();
    for (const RowTable& table : argument.empty() ? tables : std::span(&find_table(tables, argument), 1))
      print(sql::declaration_of(table) + "\n");
  } else if (command == ".mode") {
    format = static_cast<OutputFormat>(choose(command, argument, {"text", "json", "csv"}));
  } else if (command == ".stats") {
    with_stats = choose(command, argument, {"off", "on"}) == 1;
  } else if (command == ".read") {
    if (argument.empty()) throw UsageError(".read takes the name of a file");
    run_file(std::string(argument));
  } else if (command == ".quit" || command == ".exit" || command == ".q") {
    has_quit = true;
  } else if (command == ".help") {
    print(kHelp);
  } else {
    throw UsageError(fmt::format("unknown command '{}'; .help lists them", command));
  }
}

}  // namespace kreel::analyzer
