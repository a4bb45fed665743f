// Splits a print format into printf conversions and the C tokens of each argument, without evaluating it. The
// event format parser uses this to learn what fields mean, and the analyzer to print events.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kreel {

enum class TokenKind : uint8_t { name, number, string, character, punctuation };

struct Token {
  TokenKind kind = TokenKind::punctuation;
  std::string text;  // of a string or character: without quotes and with escapes resolved

  bool is(std::string_view word) const {
    return (kind == TokenKind::name || kind == TokenKind::punctuation) && text == word;
  }
};
using Tokens = std::vector<Token>;

// "%-08.3llx", "%pI6c"
struct Conversion {
  char letter = 0;
  std::string extension;  // what follows %p
  std::string length;     // "l", "hh", "z"
  bool left = false;
  bool zero_pad = false;
  bool alternate = false;
  char sign = 0;  // '+' or ' '
  int width = 0;
  int precision = -1;

  bool names_symbol() const;
};

// Literal text, then at most one conversion.
struct PrintPiece {
  std::string literal;
  Conversion conversion;  // its letter is 0 if there is none
  Tokens argument;        // empty if the format gives too few
  std::optional<Tokens> width_argument;
  std::optional<Tokens> precision_argument;
};

// Widths and precisions are cut to this.
inline constexpr int kWidestConversion = 1024;

// `text` is what follows "print fmt: ". Nothing if it does not start with a string.
std::optional<std::vector<PrintPiece>> split_print_format(std::string_view text);

}  // namespace kreel
