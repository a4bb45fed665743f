// Events as rows.
#pragma once

#include "analyzer/query/rows/row_table.h"
#include "analyzer/replay/chosen_events.h"

namespace kreel::analyzer {

enum class FieldLayout : uint8_t {
  json,     // one column, `fields`
  columns,  // one for each field of any of the types
};

// A field's column is named "field_NAME" if NAME is a standard column, and "NAME_int", "NAME_text" and so on
// if the types disagree on its kind. Throws Error if there would be more columns than SQLite allows.
RowTable make_event_table(std::vector<ChosenType> types, FieldLayout layout);

}  // namespace kreel::analyzer
