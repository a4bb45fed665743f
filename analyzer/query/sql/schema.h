// Tables and columns as SQL spells them.
#pragma once

#include "analyzer/query/rows/row_table.h"

namespace kreel::analyzer::sql {

// In double quotes, unless it is a plain word and no keyword.
std::string quote_name(std::string_view name);

// "CREATE TABLE ...;", with a line for each column.
std::string declaration_of(const RowTable& table);

// SQL's keywords, in upper case.
std::vector<std::string> keywords();

}  // namespace kreel::analyzer::sql
