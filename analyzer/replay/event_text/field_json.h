// An event's fields as JSON.
#pragma once

#include "analyzer/render/json_writer.h"
#include "format/model/event.h"

namespace kreel::analyzer {

// Whether the field's integers are shown in hex.
bool is_address(const Field& field);

// One object. Pointers are hex strings, and arrays are lists of numbers.
void write_fields(JsonWriter& json, const Event& event);

}  // namespace kreel::analyzer
