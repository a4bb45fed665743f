#include "format/recording/selectors/filter_syntax.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel {
namespace {

constexpr int kDeepestNesting = 64;
// The kernel's own limits.
constexpr size_t kLongestString = 255;
constexpr size_t kLongestNumber = 23;

// A longer spelling comes before its prefix.
constexpr std::pair<std::string_view, FilterOperator> kOperators[] = {
    {"==", FilterOperator::equal},      {"!=", FilterOperator::not_equal},
    {"<=", FilterOperator::less_equal}, {">=", FilterOperator::greater_equal},
    {"<", FilterOperator::less},        {">", FilterOperator::greater},
    {"&", FilterOperator::bits},        {"~", FilterOperator::glob},
};

bool is_equality(FilterOperator op) { return op == FilterOperator::equal || op == FilterOperator::not_equal; }

// The kernel goes by the declared type alone: any array with "char" in it is text, even unsigned char.
FilterSubject find_subject(const Field& field) {
  if (field.kind == FieldKind::integer) {
    const bool is_string = field.c_type == "char *" || field.c_type == "const char *";
    return is_string ? FilterSubject::kernel_string : FilterSubject::integer;
  }
  if (field.holds_text() && contains(field.c_type, "cpumask_t")) return FilterSubject::cpu_mask;
  const bool is_text =
      field.kind == FieldKind::string || (field.holds_text() && contains(field.c_type, "char"));
  return is_text ? FilterSubject::text : FilterSubject::array;
}

bool is_text(FilterSubject subject) {
  return subject == FilterSubject::text || subject == FilterSubject::kernel_string ||
         subject == FilterSubject::comm;
}

// Whether the kernel would search for the text after the leading star, and not use its general matcher.
bool takes_shortcut(std::string_view pattern) {
  if (pattern.ends_with('*')) pattern.remove_suffix(1);
  return pattern.size() > 1 && pattern[0] == '*' && pattern.find_first_of("*?[\\", 1) == pattern.npos;
}

// Decimal, octal after "0" or hex after "0x"; a signed field takes only what fits in 64 signed bits.
std::optional<uint64_t> to_number(std::string_view text, bool is_signed) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const auto value = to_integer<uint64_t>(text.substr(is_hex ? 2 : 0), is_hex                  ? 16
                                                                       : text.starts_with('0') ? 8
                                                                                               : 10);
  if (!value || (is_negative && !is_signed)) return std::nullopt;
  if (is_signed && *value > uint64_t{INT64_MAX} + (is_negative ? 1 : 0)) return std::nullopt;
  return is_negative ? 0 - *value : *value;
}

// Stops at the first error: after it, the parser sees the end of the text.
class FilterParser {
 public:
  FilterParser(std::string_view text, const EventType& type) : text_(text), type_(type) {}

  ParsedFilter parse() {
    if (trim(text_).empty()) return {};
    result_.root = parse_list(FilterNode::Kind::any, 0);
    if (take(")")) fail(at_ - 1, "this ')' closes nothing");
    if (at_ < text_.size()) fail_between_comparisons();
    return std::move(result_);
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }

  void fail(size_t position, std::string message) {
    if (!result_.error) result_.error = {position, std::move(message)};
    at_ = text_.size();
  }

  void fail_between_comparisons() { fail(at_, "expected && or || before another comparison"); }

  void note_needs_kernel(size_t position, std::string_view what) {
    if (result_.needs_kernel) return;
    result_.needs_kernel = {position,
                            fmt::format("the trace does not hold {}; give this filter when recording", what)};
  }

  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\r\n\f\v", at_), text_.size()); }

  bool take_adjacent(std::string_view word) {
    const bool found = rest().starts_with(word);
    at_ += found ? word.size() : 0;
    return found;
  }

  bool take(std::string_view word) {
    skip_space();
    return take_adjacent(word);
  }

  // Letters, digits and `others`.
  std::string_view take_word(std::string_view others) {
    const size_t start = at_;
    while (at_ < text_.size() &&
           (absl::ascii_isalnum(text_[at_]) || others.find(text_[at_]) != others.npos)) {
      ++at_;
    }
    return text_.substr(start, at_ - start);
  }

  FilterNode parse_list(FilterNode::Kind kind, int depth) {
    const bool is_any = kind == FilterNode::Kind::any;
    FilterNode list{.kind = kind};
    do {
      list.parts.push_back(is_any ? parse_list(FilterNode::Kind::all, depth) : parse_term(depth));
    } while (take(is_any ? "||" : "&&"));
    return list.parts.size() == 1 ? std::move(list.parts[0]) : std::move(list);
  }

  FilterNode parse_term(int depth) {
    bool negated = false;
    while (take("!")) negated = !negated;
    FilterNode node;
    if (take("(")) {
      const size_t opening = at_ - 1;
      if (depth == kDeepestNesting) {
        fail(opening, fmt::format("parentheses may nest only {} deep", kDeepestNesting));
        return node;
      }
      node = parse_list(FilterNode::Kind::any, depth + 1);
      if (at_ == text_.size()) fail(opening, "this '(' is never closed");
      if (!take(")")) fail_between_comparisons();
    } else {
      node.kind = FilterNode::Kind::comparison;
      parse_comparison(node.comparison);
    }
    node.negated ^= negated;
    return node;
  }

  void parse_comparison(FilterComparison& comparison) {
    const size_t field_at = at_;
    resolve_field(comparison, take_word("_"));
    const bool is_user_string = take_adjacent(".ustring");
    const bool is_function = take_adjacent(".function");
    skip_space();
    const size_t operator_at = at_;
    comparison.op = parse_operator();
    skip_space();
    if (is_function) {
      parse_function(comparison, field_at, operator_at);
    } else if (rest().starts_with('"') || rest().starts_with('\'')) {
      parse_text(comparison, operator_at);
    } else if (rest().starts_with("CPUS")) {
      parse_cpus(comparison, operator_at);
    } else {
      parse_number(comparison, operator_at);
    }
    const Field& field = comparison.field;
    if (comparison.subject == FilterSubject::kernel_string &&
        (is_user_string || field.pointee != Pointee::string)) {
      note_needs_kernel(field_at, fmt::format("the text that '{}' points at", field.name));
    }
    if (comparison.operand == FilterOperand::number && contains(field.c_type, "_loc ")) {
      note_needs_kernel(field_at, fmt::format("the place of '{}' in its record", field.name));
    }
  }

  // An event's own field hides a generic one of the same name.
  void resolve_field(FilterComparison& comparison, std::string_view name) {
    if (const Field* field = type_.find_field(name)) {
      comparison.field = *field;
      comparison.subject = find_subject(*field);
      return;
    }
    comparison.field = {.name = std::string(name), .element_size = 4, .is_signed = true};
    if (name == "cpu" || name == "CPU" || name == "common_cpu") {
      comparison.subject = FilterSubject::cpu;
    } else if (name == "comm" || name == "COMM") {
      comparison.subject = FilterSubject::comm;
    } else if (name == "common_pid") {
      comparison.subject = FilterSubject::tid;
    } else if (name.empty()) {
      fail(at_, "expected the name of a field");
    } else {
      const std::string generic[] = {"cpu", "comm"};
      fail(at_ - name.size(), unknown_field_message(type_, name, generic));
    }
  }

  FilterOperator parse_operator() {
    if (!rest().starts_with("&&")) {
      for (const auto& [spelling, op] : kOperators) {
        if (take_adjacent(spelling)) return op;
      }
    }
    fail(at_, rest().starts_with("=~")   ? "write ~ to match a pattern"
              : rest().starts_with('=')  ? "write == to compare"
              : rest().starts_with("!~") ? "write !(FIELD ~ \"PATTERN\") for what does not match"
                                         : "expected one of == != < <= > >= & ~");
    return FilterOperator::equal;
  }

  void parse_text(FilterComparison& comparison, size_t operator_at) {
    const size_t opening = at_;
    const size_t closing = text_.find(text_[opening], opening + 1);
    if (!is_text(comparison.subject)) {
      return fail(opening, fmt::format("'{}' is not text; compare it with a number", comparison.field.name));
    }
    if (!is_equality(comparison.op) && comparison.op != FilterOperator::glob) {
      return fail(operator_at, "text is compared with ==, != or ~");
    }
    if (closing == text_.npos) return fail(opening, "this quote is never closed");
    std::string_view text = text_.substr(opening + 1, closing - opening - 1);
    if (text.size() > kLongestString) return fail(opening, "the kernel does not accept text over 255 bytes");
    at_ = closing + 1;
    if (comparison.op == FilterOperator::glob) {
      comparison.inverted = text.starts_with('!');
      text.remove_prefix(comparison.inverted ? 1 : 0);
      // The kernel takes a pattern that starts with a digit literally.
      if (!text.empty() && absl::ascii_isdigit(text[0])) comparison.op = FilterOperator::equal;
      if (takes_shortcut(text) && !contains(comparison.field.c_type, "_loc ")) {
        result_.shortcut_patterns.push_back(closing - text.size());
      }
    }
    comparison.operand = FilterOperand::text;
    comparison.text = text;
  }

  void parse_number(FilterComparison& comparison, size_t operator_at) {
    const size_t start = at_;
    const std::string& name = comparison.field.name;
    if (is_text(comparison.subject)) {
      return fail(start, fmt::format("'{}' is text, so its value goes in quotes (hide them from the shell: "
                                     "'{} == \"...\"')",
                                     name, name));
    }
    take_adjacent("-");
    take_word("");
    const std::string_view digits = text_.substr(start, at_ - start);
    if (comparison.op == FilterOperator::glob) return fail(operator_at, "~ matches only text");
    const auto number = to_number(digits, comparison.field.is_signed);
    if (number && digits.size() <= kLongestNumber) {
      comparison.number = *number;
    } else if (digits.starts_with('-') && !comparison.field.is_signed) {
      fail(start,
           fmt::format("'{}' is unsigned; write the value in hex, such as 0xffffffffffffffff for -1", name));
    } else {
      fail(start, "expected a whole number that fits 64 bits, such as 42, 0x2a or 052 (octal)");
    }
  }

  void parse_cpus(FilterComparison& comparison, size_t operator_at) {
    const size_t start = at_;
    const size_t closing = text_.find('}', at_);
    if (!take_adjacent("CPUS{") || closing == text_.npos || closing == at_) {
      return fail(start, "expected a list of CPUs, such as CPUS{0,2-3}");
    }
    if (is_text(comparison.subject)) return fail(start, fmt::format("'{}' is text", comparison.field.name));
    if (!is_equality(comparison.op) && comparison.op != FilterOperator::bits) {
      return fail(operator_at, "CPUS{} is compared with ==, != or &");
    }
    try {
      comparison.cpus = parse_cpu_list(text_.substr(at_, closing - at_));
    } catch (const UsageError& error) {
      return fail(at_, error.what());
    }
    comparison.operand = FilterOperand::cpus;
    at_ = closing + 1;
  }

  void parse_function(FilterComparison& comparison, size_t field_at, size_t operator_at) {
    const Field& field = comparison.field;
    if (comparison.subject != FilterSubject::integer || field.element_size != infer_long_size(type_)) {
      return fail(field_at, fmt::format("'{}' is not an address, so it has no .function", field.name));
    }
    if (!is_equality(comparison.op)) return fail(operator_at, "a function is compared with == or !=");
    const size_t start = at_;
    const std::string_view word = take_word("_.$");
    const auto address = to_number(word, false);
    if (word.empty() || (absl::ascii_isdigit(word[0]) && !address)) {
      return fail(start, "expected a function's name, without quotes, or an address in it");
    }
    comparison.operand = FilterOperand::function;
    comparison.number = address.value_or(0);
    comparison.text = address ? "" : word;
    if (field.pointee != Pointee::symbol) {
      note_needs_kernel(field_at, fmt::format("the functions that '{}' points into", field.name));
    }
  }

  std::string_view text_;
  const EventType& type_;
  size_t at_ = 0;
  ParsedFilter result_;
};

}  // namespace

ParsedFilter parse_filter(std::string_view text, const EventType& type) {
  return FilterParser(text, type).parse();
}

std::string unknown_field_message(const EventType& type, std::string_view name,
                                  std::span<const std::string> other_names) {
  std::vector<std::string> names = type.field_names();
  for (const std::string& other : other_names) {
    if (type.find_field(other) == nullptr) names.push_back(other);
  }
  std::string advice = did_you_mean(name, names);
  if (advice.empty() && !names.empty()) advice = "; it has " + join(names, ", ");
  return fmt::format("{} has no field '{}'{}", type.name, name, advice);
}

}  // namespace kreel
