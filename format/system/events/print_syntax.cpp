#include "format/system/events/print_syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr size_t kLongestFormat = size_t{256} << 10;

template <typename Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

char unescape(char c) {
  switch (c) {
    case 'n':
      return '\n';
    case 't':
      return '\t';
    case 'r':
      return '\r';
    case '0':
      return '\0';
    default:
      return c;
  }
}

std::string take_quoted(std::string_view& text) {
  const char quote = text[0];
  std::string content;
  size_t i = 1;
  for (; i < text.size() && text[i] != quote; ++i) {
    content += text[i] == '\\' && i + 1 < text.size() ? unescape(text[++i]) : text[i];
  }
  text.remove_prefix(std::min(i + 1, text.size()));
  return content;
}

Token take_token(std::string_view& text) {
  if (text[0] == '"') return {TokenKind::string, take_quoted(text)};
  if (text[0] == '\'') return {TokenKind::character, take_quoted(text)};
  const std::string_view word = take_while(text, is_word_character);
  if (!word.empty())
    return {absl::ascii_isdigit(word[0]) ? TokenKind::number : TokenKind::name, std::string(word)};
  constexpr std::string_view kPairs[] = {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  const size_t length = std::ranges::count(kPairs, text.substr(0, 2)) > 0 ? 2 : 1;
  Token token{TokenKind::punctuation, std::string(text.substr(0, length))};
  text.remove_prefix(length);
  return token;
}

// Splits at the commas outside brackets, and joins neighbouring strings as C does.
std::vector<Tokens> split_arguments(std::string_view text) {
  std::vector<Tokens> arguments(1);
  int depth = 0;
  while (!(text = trim(text)).empty()) {
    Token token = take_token(text);
    if (token.is("(") || token.is("{") || token.is("[")) ++depth;
    if (token.is(")") || token.is("}") || token.is("]")) --depth;
    Tokens& current = arguments.back();
    if (depth == 0 && token.is(",")) {
      arguments.emplace_back();
    } else if (token.kind == TokenKind::string && !current.empty() && current.back().kind == token.kind) {
      current.back().text += token.text;
    } else {
      current.push_back(std::move(token));
    }
  }
  return arguments;
}

int take_width(std::string_view& text) {
  const std::string_view digits = take_while(text, absl::ascii_isdigit);
  if (digits.empty()) return 0;
  return std::min(to_integer<int>(digits).value_or(kWidestConversion), kWidestConversion);
}

// `text` starts after the '%'.
template <typename NextArgument>
void take_conversion(std::string_view& text, PrintPiece& piece, NextArgument next_argument) {
  const auto one_of = [](std::string_view set) { return [set](char c) { return set.find(c) != set.npos; }; };
  Conversion& conversion = piece.conversion;
  const auto has_flag = one_of(take_while(text, one_of("-+ #0")));
  conversion.left = has_flag('-');
  conversion.zero_pad = has_flag('0');
  conversion.alternate = has_flag('#');
  conversion.sign = has_flag('+') ? '+' : has_flag(' ') ? ' ' : '\0';
  if (take(text, '*')) piece.width_argument = next_argument();
  conversion.width = take_width(text);
  if (take(text, '.')) {
    if (take(text, '*')) piece.precision_argument = next_argument();
    conversion.precision = take_width(text);
  }
  conversion.length = take_while(text, one_of("hlLzZtj"));
  if (text.empty()) return;
  conversion.letter = text[0];
  text.remove_prefix(1);
  if (conversion.letter == 'p') conversion.extension = take_while(text, absl::ascii_isalnum);
  piece.argument = next_argument();
}

}  // namespace

bool Conversion::names_symbol() const {
  return letter == 'p' && !extension.empty() &&
         std::string_view("SsFfB").find(extension[0]) != extension.npos;
}

std::optional<std::vector<PrintPiece>> split_print_format(std::string_view text) {
  if (text.size() > kLongestFormat) return std::nullopt;
  std::vector<Tokens> arguments = split_arguments(text);
  if (arguments[0].size() != 1 || arguments[0][0].kind != TokenKind::string) return std::nullopt;
  size_t used = 1;
  const auto next_argument = [&] {
    return used < arguments.size() ? std::move(arguments[used++]) : Tokens{};
  };

  std::vector<PrintPiece> pieces(1);
  for (std::string_view rest = arguments[0][0].text; !rest.empty();) {
    pieces.back().literal += take_while(rest, [](char c) { return c != '%'; });
    if (!take(rest, '%')) break;
    if (take(rest, '%')) {
      pieces.back().literal += '%';
    } else {
      take_conversion(rest, pieces.back(), next_argument);
      pieces.emplace_back();
    }
  }
  return pieces;
}

}  // namespace kreel
