#include "analyzer/replay/event_text/byte_styles.h"
#include "analyzer/replay/event_text/expression_parser.h"
#include "analyzer/replay/event_text/kernel_names.h"
#include "analyzer/replay/event_text/step.h"

namespace kreel::analyzer::event_text {
namespace {

uint8_t argument_size(const Conversion& conversion, uint8_t long_size) {
  const std::string& length = conversion.length;
  if (length.empty()) return 4;
  if (length[0] == 'h') return length.size() == 1 ? 2 : 1;
  return length == "ll" || length == "L" || length == "j" ? 8 : long_size;
}

std::vector<const Field*> named_fields(const Tokens& tokens, const EventType& type) {
  std::vector<const Field*> fields;
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].kind != TokenKind::name || !(tokens[i - 1].is("->") || tokens[i - 1].is("("))) continue;
    const Field* field = type.find_field(tokens[i].text);
    if (field != nullptr && std::ranges::count(fields, field) == 0) fields.push_back(field);
  }
  return fields;
}

Style integer_style(const Step& step) {
  const Conversion& conversion = step.conversion;
  const bool is_plain = !step.width && !step.precision && conversion.precision < 0 && conversion.sign == 0 &&
                        !conversion.alternate && !conversion.left;
  if (is_plain && conversion.letter == 'x' && conversion.width <= (conversion.zero_pad ? 16 : 0)) {
    return Style::plain_hex;
  }
  const bool is_decimal = conversion.letter == 'u' || step.type.is_signed;
  return is_plain && is_decimal && conversion.width == 0 ? Style::plain_decimal : Style::integer;
}

// The kernel hashes a plain %p; the trace has the real address, which is shown in the same form.
Style pointer_style(Step& step, uint8_t long_size) {
  Conversion& conversion = step.conversion;
  const std::string& extension = conversion.extension;
  if (is_byte_style(extension)) return step.value.is_number() ? Style::unknown : Style::bytes;
  if (!step.value.is_number()) return Style::unknown;
  step.type = {long_size, extension == "e"};
  if (conversion.names_symbol()) return Style::symbol;
  conversion.letter = extension == "e" ? 'd' : 'x';
  if (conversion.letter == 'x' && conversion.width == 0 && !step.width) {
    conversion.zero_pad = true;
    conversion.width = 2 * long_size;
  }
  return integer_style(step);
}

Style find_style(Step& step, uint8_t long_size) {
  const char letter = step.conversion.letter;
  if (letter == 0) return Style::nothing;
  if (!step.value.is_known() || (step.width && !step.width->is_number()) ||
      (step.precision && !step.precision->is_number())) {
    return Style::unknown;
  }
  if (letter == 's') return Style::text;
  if (letter == 'p') return pointer_style(step, long_size);
  if (!step.value.is_number()) return Style::unknown;
  if (letter == 'c') return Style::character;
  if (std::string_view("diuxXo").find(letter) == std::string_view::npos) return Style::unknown;
  step.type = {argument_size(step.conversion, long_size), letter == 'd' || letter == 'i'};
  // A probe's format says %lx for its address, but the kernel prints the function.
  if (step.fields.size() == 1 && step.fields[0]->name.starts_with("__probe_")) {
    step.conversion.extension = "S";
    return Style::symbol;
  }
  return integer_style(step);
}

bool looks_like_address(const Field& field) {
  return field.c_type.find('*') != std::string::npos || field.name == sample_field::kAddress;
}

void choose_field_style(Step& step, const Field& field) {
  const auto whole = [&](const char* helper, auto... more) {
    return call_helper(helper, operand_list(make_array(field), make_constant(INT32_MAX), std::move(more)...));
  };
  step.style = Style::text;
  if (field.kind == FieldKind::string ||
      (field.kind == FieldKind::integer && field.pointee == Pointee::string))
    return;
  if (field.kind != FieldKind::integer) {
    const uint8_t size = element_type(field).size;
    step.value = size == 1 ? whole("__print_hex_str") : whole("__print_array", make_constant(size));
  } else if (field.pointee == Pointee::symbol || field.name == sample_field::kIp) {
    step.style = Style::symbol;
    step.conversion.extension = "S";
  } else if (looks_like_address(field)) {
    step.literal += "0x";
    step.style = Style::plain_hex;
  } else {
    step.style = Style::plain_decimal;
  }
}

}  // namespace

std::optional<Steps> compile_print_format(const EventType& type) {
  auto pieces = split_print_format(type.print_format);
  if (!pieces) return std::nullopt;
  const uint8_t long_size = infer_long_size(type);
  Steps steps;
  for (PrintPiece& piece : *pieces) {
    // A line has no room for the output of more steps than this.
    if (steps.size() == Line::kCapacity) break;
    Step step{.literal = std::move(piece.literal),
              .conversion = std::move(piece.conversion),
              .value = parse_expression(piece.argument, type, long_size),
              .fields = named_fields(piece.argument, type)};
    if (piece.width_argument) step.width = parse_expression(*piece.width_argument, type, long_size);
    if (piece.precision_argument)
      step.precision = parse_expression(*piece.precision_argument, type, long_size);
    step.style = find_style(step, long_size);
    if (step.style != Style::nothing || !step.literal.empty()) steps.push_back(std::move(step));
  }
  return steps;
}

void add_field_steps(Steps& steps, const Field& field) {
  Step step{.literal = (steps.empty() ? "" : " ") + field.name + "=",
            .type = {8, field.is_signed},
            .value = make_field(field),
            .fields = {&field}};
  choose_field_style(step, field);
  steps.push_back(std::move(step));
}

}  // namespace kreel::analyzer::event_text
