// Runs SQL statements and dot commands such as .tables, and prints their results.
#pragma once

#include "analyzer/query/sql/trace_database.h"
#include "analyzer/render/output_format.h"

namespace kreel::analyzer {

struct SqlSession {
  static constexpr std::array<std::string_view, 7> kCommands{".help",   ".mode",  ".quit",  ".read",
                                                             ".schema", ".stats", ".tables"};

  TraceDatabase& database;
  OutputFormat format = OutputFormat::text;
  bool with_header = true;
  bool with_stats = false;
  bool has_quit = false;
  int nested_files = 0;

  // Stops at the first error, which it throws.
  void run(std::string script);
  // "-" is standard input.
  void run_file(const std::string& path);

 private:
  void run_command(std::string_view line);
};

}  // namespace kreel::analyzer
