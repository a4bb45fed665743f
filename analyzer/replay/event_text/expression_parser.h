#pragma once

#include "analyzer/replay/event_text/expression.h"
#include "format/system/events/print_syntax.h"

namespace kreel::analyzer::event_text {

// Compiles the C expression of one argument. Never fails: what it does not understand is unknown, and an
// unknown key costs only its own row of a table of names.
Expression parse_expression(const Tokens& tokens, const EventType& type, uint8_t long_size);

}  // namespace kreel::analyzer::event_text
