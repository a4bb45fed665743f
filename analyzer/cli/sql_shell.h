#pragma once

#include "analyzer/cli/sql_session.h"

namespace kreel::analyzer {

// Reads statements from the terminal, with editing, history and completion, until the user leaves.
void run_sql_shell(SqlSession& session);

}  // namespace kreel::analyzer
