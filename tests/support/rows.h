// Picks rows out of a report's table.
#pragma once

#include "support/json.h"

namespace kreel::test {

// Those that have all of these values.
inline Json rows_with(const Json& table, const Json& values) {
  Json found = Json::array();
  for (const Json& row : table) {
    Json changed = row;
    changed.update(values);
    if (changed == row) found.push_back(row);
  }
  return found;
}

// Throws unless there is exactly one.
inline Json row_with(const Json& table, const Json& values) {
  const Json found = rows_with(table, values);
  if (found.size() != 1)
    throw std::runtime_error("not one row with " + values.dump() + " in " + table.dump());
  return found[0];
}

// One value of each row.
inline Json column(const Json& table, const std::string& key) {
  Json values = Json::array();
  for (const Json& row : table) values.push_back(row.at(key));
  return values;
}

}  // namespace kreel::test
