#include "analyzer/replay/event_text/expression_parser.h"

#include <algorithm>
#include <map>

#include "analyzer/replay/event_text/kernel_names.h"
#include "format/base/strings.h"

namespace kreel::analyzer::event_text {
namespace {

using Span = std::span<const Token>;

constexpr int kDeepestNesting = 128;
// Only an expression this small may be used twice, so that a short text cannot make a huge tree.
constexpr uint32_t kMostCopiedNodes = 8;

struct BinaryOperator {
  std::string_view spelling;
  int precedence;
  Op op;
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"||", 1, Op::logical_or},    {"&&", 2, Op::logical_and}, {"|", 3, Op::bit_or},
    {"^", 4, Op::bit_xor},        {"&", 5, Op::bit_and},      {"==", 6, Op::equal},
    {"!=", 6, Op::not_equal},     {"<", 7, Op::less},         {"<=", 7, Op::less_equal},
    {">=", 7, Op::greater_equal}, {">", 7, Op::greater},      {"<<", 8, Op::shift_left},
    {">>", 8, Op::shift_right},   {"+", 9, Op::add},          {"-", 9, Op::subtract},
    {"*", 10, Op::multiply},      {"/", 10, Op::divide},      {"%", 10, Op::remainder},
};

bool is_name(const Token& token) { return token.kind == TokenKind::name; }
bool starts_with(Span tokens, std::string_view word) { return !tokens.empty() && tokens[0].is(word); }

bool take(Span& tokens, std::string_view word) {
  const bool found = starts_with(tokens, word);
  tokens = tokens.subspan(found ? 1 : 0);
  return found;
}

// Takes what comes before the first `end` outside brackets, or everything, and drops the `end`.
Span take_until(Span& tokens, std::string_view end) {
  size_t length = 0;
  for (int depth = 0; length < tokens.size() && !(depth == 0 && tokens[length].is(end)); ++length) {
    const Token& token = tokens[length];
    if (token.kind != TokenKind::punctuation) continue;
    const char c = token.text[0];
    depth += c == '(' || c == '{' || c == '[' ? 1 : c == ')' || c == '}' || c == ']' ? -1 : 0;
  }
  const Span taken = tokens.first(length);
  tokens = tokens.subspan(std::min(length + 1, tokens.size()));
  return taken;
}

// The words of a type's name, such as "const char *"; empty if these tokens cannot be one.
std::string type_name(Span tokens) {
  std::string name;
  for (const Token& token : tokens) {
    const bool follows_star = name.ends_with("* ");
    if (token.is("*") ? name.empty() : !is_name(token) || (follows_star && !token.is("const"))) return "";
    name += token.text + " ";
  }
  return name;
}

bool starts_operand(Span tokens) {
  return !tokens.empty() &&
         (tokens[0].kind != TokenKind::punctuation || tokens[0].is("(") || tokens[0].is("~"));
}

Expression copy_if_small(const Expression& value) {
  return value.node_count <= kMostCopiedNodes && (value.is_number() || value.op == Op::array) ? value
                                                                                              : Expression{};
}

class ExpressionParser {
 public:
  ExpressionParser(const EventType& type, uint8_t long_size) : type_(type), long_size_(long_size) {}

  Expression parse(Span tokens) {
    Expression value = parse_conditional(tokens);
    return tokens.empty() ? std::move(value) : Expression{};
  }

 private:
  // All recursion in this class passes through here, which limits its depth.
  Expression nested(Expression (ExpressionParser::*step)(Span&), Span& tokens) {
    if (depth_ == kDeepestNesting) {
      tokens = {};
      return {};
    }
    ++depth_;
    Expression value = (this->*step)(tokens);
    --depth_;
    return value;
  }

  IntegerType unsigned_long() const { return {long_size_, false}; }

  Expression parse_conditional(Span& tokens) {
    Expression condition = parse_binary(tokens, 1);
    if (!take(tokens, "?")) return condition;
    Expression first = starts_with(tokens, ":") ? copy_if_small(condition)
                                                : nested(&ExpressionParser::parse_conditional, tokens);
    if (!take(tokens, ":")) return {};
    return make_choice(std::move(condition), std::move(first),
                       nested(&ExpressionParser::parse_conditional, tokens));
  }

  Expression parse_binary(Span& tokens, int lowest_precedence) {
    Expression left = parse_operand(tokens);
    while (!tokens.empty() && tokens[0].kind == TokenKind::punctuation) {
      const auto* found = std::ranges::find(kBinaryOperators, tokens[0].text, &BinaryOperator::spelling);
      if (found == std::end(kBinaryOperators) || found->precedence < lowest_precedence) break;
      tokens = tokens.subspan(1);
      left = make_binary(found->op, std::move(left), parse_binary(tokens, found->precedence + 1));
    }
    return left;
  }

  Expression parse_operand(Span& tokens) { return nested(&ExpressionParser::parse_unary, tokens); }

  Expression parse_unary(Span& tokens) {
    if (take(tokens, "+")) return parse_operand(tokens);
    if (take(tokens, "-")) return make_binary(Op::subtract, make_constant(0), parse_operand(tokens));
    if (take(tokens, "~")) return make_binary(Op::bit_xor, make_constant(UINT64_MAX), parse_operand(tokens));
    if (take(tokens, "!")) return make_choice(parse_operand(tokens), make_constant(0), make_constant(1));
    if (take(tokens, "*")) return make_element(parse_operand(tokens), make_constant(0));
    if (take(tokens, "&")) return address_of(parse_operand(tokens));
    if (const Field* field = take_field(tokens)) return parse_indexes(make_field(*field), tokens);
    if (!take(tokens, "(")) return parse_indexes(parse_primary(tokens), tokens);

    Span inner = take_until(tokens, ")");
    if (take(inner, "{")) return parse_block(take_until(inner, "}"));
    const std::string name = type_name(inner);
    if (name == "ktime_t " && take(tokens, "{")) return parse_old_ktime(take_until(tokens, "}"));
    if (!name.empty() && (find_integer_type(name, long_size_) || starts_operand(tokens))) {
      return cast(parse_operand(tokens), name);
    }
    return parse_indexes(parse(inner), tokens);
  }

  // REC->name, (REC)->name, or REC->ent.name for a common field.
  const Field* take_field(Span& tokens) const {
    Span rest = tokens;
    const bool is_wrapped = take(rest, "(");
    if (!take(rest, "REC") || (is_wrapped && !take(rest, ")")) || !take(rest, "->") || rest.empty())
      return nullptr;
    const bool is_common = rest.size() > 2 && rest[0].is("ent") && rest[1].is(".");
    rest = rest.subspan(is_common ? 2 : 0);
    const Field* field = type_.find_field((is_common ? "common_" : "") + rest[0].text);
    if (field != nullptr) tokens = rest.subspan(1);
    return field;
  }

  Expression parse_indexes(Expression value, Span& tokens) {
    while (take(tokens, "[")) value = make_element(std::move(value), parse(take_until(tokens, "]")));
    if (tokens.size() >= 2 && tokens[0].is(".") && tokens[1].is("tv64")) tokens = tokens.subspan(2);
    return value;
  }

  // Before Linux 4.10 a time was a union around its nanoseconds: ((ktime_t) { .tv64 = REC->now }).tv64
  Expression parse_old_ktime(Span initializer) {
    take_until(initializer, "=");
    return parse(initializer);
  }

  Expression address_of(Expression value) const {
    if (value.op == Op::array) return value;
    if (value.op == Op::element) {
      return make_binary(Op::add, std::move(value.operands[0]), std::move(value.operands[1]));
    }
    if (value.op != Op::slot) return {};
    const auto field = std::ranges::find(type_.fields, value.value, &Field::slot);
    return field != type_.fields.end() ? make_array(*field) : Expression{};
  }

  Expression cast(Expression value, const std::string& name) const {
    const size_t star = name.find('*');
    const auto type = find_integer_type(name.substr(0, star), long_size_);
    if (star == std::string::npos) {
      if (name == "bool " || name == "_Bool ")
        return make_binary(Op::not_equal, std::move(value), make_constant(0));
      // Other names are nearly always typedefs for flags, cast from a constant that fits them.
      return type ? make_cast(std::move(value), *type) : std::move(value);
    }
    if (value.is_number()) {
      value = make_cast(std::move(value), unsigned_long());
      value.is_typed_pointer = name.find("void ") == std::string::npos && type.value_or(kInt).size != 1;
    } else if (value.op == Op::array) {
      value.type = type.value_or(kByte);
    }
    return value;
  }

  // The statement expression of min() and max(): declarations with values, then the result.
  Expression parse_block(Span body) {
    Expression value;
    while (!body.empty()) {
      Span statement = take_until(body, ";");
      const Span left = take_until(statement, "=");
      if (statement.empty()) {
        value = parse(left);
        continue;
      }
      if (left.size() < 2 || !is_name(left.back()) || !is_name(left[0]) || left[left.size() - 2].is("."))
        return {};
      locals_[left.back().text] = cast(parse(statement), type_name(left.first(left.size() - 1)));
    }
    return value;
  }

  Expression parse_primary(Span& tokens) {
    if (tokens.empty() || tokens[0].kind == TokenKind::punctuation) return {};
    const Token& token = tokens[0];
    tokens = tokens.subspan(1);
    if (token.kind == TokenKind::number) return parse_number(token.text);
    if (token.kind == TokenKind::string) return make_literal(token.text);
    if (token.kind == TokenKind::character) return make_constant(read_integer(token.text, 1));
    if (take(tokens, "(")) return parse_call(token.text, take_until(tokens, ")"));
    const auto local = locals_.find(token.text);
    return local != locals_.end() ? copy_if_small(local->second) : find_constant(token.text);
  }

  // As in C, a constant has the first type that fits. Without a suffix, only hex and octal can be unsigned.
  Expression parse_number(std::string_view text) const {
    const std::string_view digits = text.substr(0, text.find_first_of("uUlL"));
    const std::string_view suffix = text.substr(digits.size());
    const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
    const int base = is_hex ? 16 : digits.starts_with('0') ? 8 : 10;
    const auto value = to_integer<uint64_t>(digits.substr(is_hex ? 2 : 0), base);
    if (!value) return {};
    const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
    const size_t longs = suffix.size() - (is_unsigned ? 1 : 0);
    const bool may_be_narrow = longs == 0 || (longs == 1 && long_size_ == 4);
    if (may_be_narrow && !is_unsigned && *value <= INT32_MAX) return make_constant(*value);
    if (may_be_narrow && (is_unsigned || base != 10) && *value <= UINT32_MAX)
      return make_constant(*value, {4, false});
    return make_constant(*value, {8, !is_unsigned && *value <= INT64_MAX});
  }

  Expression parse_call(std::string_view name, Span inside) {
    if (name == "sizeof") return parse_sizeof(inside);
    if (name.starts_with("__print_flags")) return parse_table(Op::flags, name, inside);
    if (name.starts_with("__print_symbolic")) return parse_table(Op::symbolic, name, inside);
    if (name.starts_with("__get_")) return call_on_field(name, inside);
    if (name == "__print_dynamic_array") {
      Expression bytes = call_on_field("__get_dynamic_array", take_until(inside, ","));
      return call_helper("__print_array",
                         operand_list(std::move(bytes), make_constant(INT32_MAX), parse(inside)));
    }
    std::vector<Expression> arguments;
    while (!inside.empty()) arguments.push_back(parse(take_until(inside, ",")));
    return call_helper(name, std::move(arguments));
  }

  Expression call_on_field(std::string_view name, Span inside) const {
    const Field* field = inside.size() == 1 ? type_.find_field(inside[0].text) : nullptr;
    return field != nullptr ? call_field_helper(name, *field) : Expression{};
  }

  Expression parse_sizeof(Span inside) {
    if (const auto type = find_integer_type(type_name(inside), long_size_)) {
      return make_constant(type->size, unsigned_long());
    }
    Expression value = parse(inside);
    if (value.is_number()) return make_constant(value.type.size, unsigned_long());
    if (value.op != Op::array) return {};
    // A fixed array of characters is stored only up to the end of its text; its type still has its size.
    const auto field = std::ranges::find(type_.fields, value.source.slot, &Field::slot);
    if (field != type_.fields.end() && field->kind == FieldKind::string) {
      const std::string_view length = std::string_view(field->c_type).substr(field->c_type.find('[') + 1);
      return parse_number(length.substr(0, length.find(']')));
    }
    return make_node(Op::length, unsigned_long(), operand_list(std::move(value)));
  }

  // __print_flags(value, "|", {1, "A"}, ...) or __print_symbolic(value, {1, "A"}, ...)
  Expression parse_table(Op op, std::string_view name, Span inside) {
    const IntegerType type = name.ends_with("_u64") ? kUnsigned64 : unsigned_long();
    Expression table = make_node(op, kByte, operand_list(make_cast(parse(take_until(inside, ",")), type)));
    if (op == Op::flags) table.text = parse(take_until(inside, ",")).text;
    while (take(inside, "{")) {
      Span row = take_until(inside, "}");
      take(inside, ",");
      const Expression key = parse(take_until(row, ","));
      Expression label = parse(take_until(row, ","));
      if (label.is_constant()) break;  // a null name ends the table
      if (key.is_constant() && label.op == Op::literal) {
        table.names.push_back({type.convert(key.value), std::move(label.text)});
      }
    }
    return table;
  }

  const EventType& type_;
  uint8_t long_size_;
  int depth_ = 0;
  std::map<std::string, Expression> locals_;
};

}  // namespace

Expression parse_expression(const Tokens& tokens, const EventType& type, uint8_t long_size) {
  return ExpressionParser(type, long_size).parse(tokens);
}

}  // namespace kreel::analyzer::event_text
