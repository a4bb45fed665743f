#pragma once

#include "analyzer/print/expression.h"
#include "format/events/print_syntax.h"

namespace kreel::print {

// Compiles the C expression of one argument. Never fails: what it does not understand is unknown, and an
// unknown key costs only its own row of a table of names.
Expression parse_expression(const Tokens& tokens, const EventType& type, uint8_t long_size);

}  // namespace kreel::print
