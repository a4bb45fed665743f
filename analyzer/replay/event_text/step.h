// A print format, compiled: a list of steps, each some literal text and then one value.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/replay/event_text/evaluator.h"
#include "format/system/events/print_syntax.h"

namespace kreel::analyzer::event_text {

enum class Style : uint8_t {
  nothing,
  unknown,        // printed as "?", because only the kernel could evaluate it
  plain_decimal,  // no flags, width or precision; this and plain_hex are the fast paths
  plain_hex,      // no flags except zero padding
  integer,
  character,
  text,
  symbol,
  bytes,  // %pI4 and its like
};

struct Step {
  std::string literal;
  Style style = Style::nothing;
  IntegerType type;  // the type that the conversion reads its argument as
  Conversion conversion;
  Expression value;
  std::optional<Expression> width;
  std::optional<Expression> precision;
  std::vector<const Field*> fields;  // those that the argument names; not used when running
};
using Steps = std::vector<Step>;

// Nothing if the type has no usable print format.
std::optional<Steps> compile_print_format(const EventType& type);

// Adds "name=value".
void add_field_steps(Steps& steps, const Field& field);

void run_steps(const Steps& steps, const Record& record, SymbolSource* symbols, std::string& out);

}  // namespace kreel::analyzer::event_text
