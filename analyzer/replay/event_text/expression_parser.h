#pragma once

#include "analyzer/replay/event_text/expression.h"
#include "format/system/events/print_syntax.h"

namespace kreel::analyzer::event_text {

// Compiles the C expression of one argument. Never fails: whatever it does not understand is Op::unknown. In
// a table of names, an unknown key drops only its own row.
Expression parse_expression(const Tokens& tokens, const EventType& type, uint8_t long_size);

}  // namespace kreel::analyzer::event_text
