// The functions and constants that print formats use by name.
#pragma once

#include <string_view>
#include <vector>

#include "analyzer/replay/event_text/expression.h"

namespace kreel::analyzer::event_text {

// Each function returns Op::unknown for an unknown name, or for arguments that do not fit.

// Enumerators that some kernels leave unexpanded, and whose values have never changed.
Expression find_constant(std::string_view name);

// __get_str(field) and its like.
Expression call_field_helper(std::string_view name, const Field& field);

// __print_hex(bytes, length), __builtin_expect(a, b) and their like.
Expression call_helper(std::string_view name, std::vector<Expression> arguments);

}  // namespace kreel::analyzer::event_text
