// One cell as plain text, CSV or JSON. In all three, an address is in hex after "0x", and bytes are pairs of
// hex digits.
#pragma once

#include "analyzer/render/json_writer.h"
#include "analyzer/results/cell.h"

namespace kreel::analyzer {

// Safe for a terminal. Appends nothing for null.
void append_plain(std::string& out, const Cell& cell);

// Null is an empty cell, and an empty text is a pair of quotes.
void append_csv(std::string& out, const Cell& cell);
// Makes the text printable and quotes it if needed. Puts an apostrophe before a spreadsheet formula.
void append_csv_text(std::string& out, std::string_view text);

void write_json(JsonWriter& json, const Cell& cell);

}  // namespace kreel::analyzer
