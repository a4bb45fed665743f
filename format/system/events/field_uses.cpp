#include "format/system/events/field_uses.h"

#include <algorithm>

#include "format/system/events/print_syntax.h"

namespace kreel {
namespace {

// Whether the token at `i` names a field: REC->name, (REC)->name or __get_str(name).
bool is_field_reference(const Tokens& tokens, size_t i) {
  if (i < 2 || tokens[i].kind != TokenKind::name) return false;
  const std::string& before = tokens[i - 2].text;
  return tokens[i - 1].is("->") ||
         (tokens[i - 1].is("(") && before.starts_with("__get_") && !before.ends_with("_len"));
}

bool is_lone_field(const Tokens& tokens) {
  const auto is_arrow = [](const Token& token) { return token.is("->"); };
  const auto is_operator = [&](const Token& token) {
    return token.kind == TokenKind::punctuation && !is_arrow(token) &&
           token.text.find_first_of("()[]*") == std::string::npos;
  };
  return std::ranges::count_if(tokens, is_arrow) == 1 && std::ranges::none_of(tokens, is_operator);
}

void add_uses(const PrintPiece& piece, FieldUses& uses) {
  const Tokens& tokens = piece.argument;
  const bool names_symbol = piece.conversion.names_symbol() && is_lone_field(tokens);
  std::vector<bool> in_helper{false};  // for each open parenthesis: is it inside a __print_ call?
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is("(")) {
      in_helper.push_back(in_helper.back() || (i > 0 && tokens[i - 1].text.starts_with("__print_")));
    }
    if (tokens[i].is(")") && in_helper.size() > 1) in_helper.pop_back();
    if (!is_field_reference(tokens, i)) continue;

    FieldUse& use = uses[tokens[i].text];
    use.as_symbol |= names_symbol;
    const size_t next = tokens[i - 1].is("(") ? i + 2 : i + 1;
    if (next + 1 < tokens.size() && tokens[next].is("[")) {
      use.as_bytes |= tokens[next + 1].text != "0";
    } else if (piece.conversion.letter == 's' && !in_helper.back()) {
      use.as_text = true;
    } else {
      use.as_bytes = true;
    }
  }
}

}  // namespace

FieldUses find_field_uses(std::string_view print_format) {
  FieldUses uses;
  if (const auto pieces = split_print_format(print_format)) {
    for (const PrintPiece& piece : *pieces) add_uses(piece, uses);
  }
  return uses;
}

}  // namespace kreel
