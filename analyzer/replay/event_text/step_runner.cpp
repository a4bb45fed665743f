#include <cstdlib>

#include "analyzer/replay/event_text/byte_styles.h"
#include "analyzer/replay/event_text/step.h"

namespace kreel::analyzer::event_text {
namespace {

// A conversion's width and precision, with any `*` filled in.
struct Padding {
  size_t width = 0;
  int precision = -1;
  bool left = false;
};

Padding find_padding(const Step& step, Evaluator& evaluator) {
  const auto value_of = [&](const std::optional<Expression>& argument, int stated) {
    // The width of %*pb counts bits, and may be far above any real padding.
    constexpr int kLimit = 8 * Line::kCapacity;
    return argument ? std::clamp(static_cast<int>(evaluator.number(*argument)), -kLimit, kLimit) : stated;
  };
  const int width = value_of(step.width, step.conversion.width);
  const int precision = value_of(step.precision, step.conversion.precision);
  return {static_cast<size_t>(std::abs(width)), step.precision ? std::max(precision, 0) : precision,
          step.conversion.left || width < 0};
}

// Adds copies of `c` at `position` until the line has grown by `length` since `start`.
void fill(Line& line, size_t start, size_t length, size_t position, char c) {
  if (line.size() - start < length) line.insert(position, length - (line.size() - start), c);
}

uint64_t add_sign(Line& line, IntegerType type, uint64_t value, char otherwise) {
  if (!type.is_signed) return value;
  const bool is_negative = static_cast<int64_t>(value) < 0;
  if (is_negative || otherwise != 0) line.add(is_negative ? '-' : otherwise);
  return is_negative ? 0 - value : value;
}

// Unlike C's printf, the kernel prints 0 with "%#x" as 0x0, and pads with zeros despite a precision.
void add_integer(Line& line, const Step& step, Padding padding, uint64_t value) {
  const Conversion& conversion = step.conversion;
  const bool is_hex = conversion.letter == 'x' || conversion.letter == 'X';
  const bool is_octal = conversion.letter == 'o';
  const size_t start = line.size();
  value = add_sign(line, step.type, value, conversion.sign);
  if (conversion.alternate) line.add(is_hex ? "0x" : is_octal && value != 0 ? "0" : "");
  const size_t digits = line.size();
  if (is_hex) {
    line.add_hex(value);
  } else if (is_octal) {
    line.add_octal(value);
  } else {
    line.add_decimal(value);
  }
  if (conversion.letter == 'X') line.to_upper(start);
  fill(line, digits, static_cast<size_t>(std::max(padding.precision, 0)), digits, '0');
  if (conversion.zero_pad && !padding.left) fill(line, start, padding.width, digits, '0');
}

void add_padded(Line& line, const Step& step, Evaluator& evaluator) {
  const Padding padding = find_padding(step, evaluator);
  const std::string& extension = step.conversion.extension;
  const size_t start = line.size();
  if (step.style == Style::text) {
    evaluator.add_text(line, step.value);
    if (padding.precision >= 0) line.cut(start + static_cast<size_t>(padding.precision));
  } else if (step.style == Style::symbol) {
    evaluator.add_symbol(line, step.type.convert(evaluator.number(step.value)), extension[0]);
  } else if (step.style == Style::integer) {
    add_integer(line, step, padding, step.type.convert(evaluator.number(step.value)));
  } else if (step.style == Style::character) {
    // Print formats pass '\0' to %c to print nothing.
    if (const auto c = static_cast<char>(evaluator.number(step.value)); c != 0) line.add(c);
  } else {
    const bool has_width = step.width || padding.width > 0;
    add_pointed_bytes(line, evaluator.bytes(step.value), extension, has_width ? padding.width : 1);
    if (extension[0] == 'h' || extension[0] == 'b') return;
  }
  fill(line, start, padding.width, padding.left ? line.size() : start, ' ');
}

}  // namespace

void run_steps(const Steps& steps, const Record& record, SymbolSource* symbols, std::string& out) {
  Line line;
  Evaluator evaluator(record, symbols);
  for (const Step& step : steps) {
    line.add(step.literal);
    if (step.style == Style::plain_decimal) {
      line.add_decimal(add_sign(line, step.type, step.type.convert(evaluator.number(step.value)), 0));
    } else if (step.style == Style::plain_hex) {
      line.add_hex(step.type.convert(evaluator.number(step.value)), std::max(step.conversion.width, 1));
    } else if (step.style == Style::unknown) {
      line.add('?');
    } else if (step.style != Style::nothing) {
      add_padded(line, step, evaluator);
    }
    if (line.is_full()) break;
  }
  line.finish(out);
}

}  // namespace kreel::analyzer::event_text
