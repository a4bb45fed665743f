// Tab completion for the SQL shell.
#pragma once

#include "analyzer/query/sql/trace_database.h"

namespace kreel::analyzer {

struct Completion {
  size_t typed = 0;                  // the bytes before the cursor that a choice replaces
  std::vector<std::string> choices;  // sorted
  std::string common;                // what all of them start with
};

class Completer {
 public:
  // `commands` start with a dot.
  Completer(const TraceDatabase& database, std::span<const std::string_view> commands);

  // After FROM, JOIN or a command, offers tables. Elsewhere it also offers functions, keywords, and the
  // columns of the tables that the statement names, or of all tables if it names none yet.
  Completion complete(std::string_view before_cursor, std::string_view after_cursor) const;

 private:
  std::vector<std::string> columns_for(const std::string& statement) const;

  std::span<const RowTable> tables_;
  std::vector<std::string> commands_;
  std::vector<std::string> words_;
};

}  // namespace kreel::analyzer
