#include "format/recording/selectors/filter.h"

#include <algorithm>

#include "format/recording/selectors/filter_syntax.h"
#include "format/recording/selectors/glob.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

// The kernel cuts the constant to the field's width first: on an int, 0x100000001 is 1.
bool compare_numbers(FilterOperator op, IntegerType type, uint64_t left, uint64_t right) {
  const uint64_t bias = type.is_signed ? uint64_t{1} << 63 : 0;  // so signed values compare correctly
  left = type.convert(left);
  right = type.convert(right);
  switch (op) {
    case FilterOperator::equal:
      return left == right;
    case FilterOperator::not_equal:
      return left != right;
    case FilterOperator::less:
      return (left ^ bias) < (right ^ bias);
    case FilterOperator::less_equal:
      return (left ^ bias) <= (right ^ bias);
    case FilterOperator::greater:
      return (left ^ bias) > (right ^ bias);
    case FilterOperator::greater_equal:
      return (left ^ bias) >= (right ^ bias);
    case FilterOperator::bits:
      return (left & right) != 0;
    case FilterOperator::glob:
      break;
  }
  return false;
}

bool match_number(const FilterComparison& comparison, IntegerType type, uint64_t value) {
  if (comparison.operand == FilterOperand::number) {
    return compare_numbers(comparison.op, type, value, comparison.number);
  }
  // A CPU equals a list only if it is the list's only member.
  const bool is_member =
      value <= UINT32_MAX && std::ranges::binary_search(comparison.cpus, static_cast<Cpu>(value));
  if (comparison.op == FilterOperator::bits) return is_member;
  return (is_member && comparison.cpus.size() == 1) == (comparison.op == FilterOperator::equal);
}

// Compares an array of 1, 2, 4 or 8 bytes as a number. As in the kernel, any other size never matches.
bool match_array(const FilterComparison& comparison, const Record& record) {
  const Field& field = comparison.field;
  const size_t width = element_type(field).size;
  const size_t size = field.holds_text() ? record.text(field).size() : field.slot_count * width;
  if (!is_integer_size(size)) return false;
  uint64_t value = field.holds_text() ? read_integer(record.text(field), size) : 0;
  for (uint32_t i = 0; !field.holds_text() && i < field.slot_count; ++i) {
    value |= IntegerType{element_type(field).size, false}.convert(record.element(field, i))
             << (8 * width * i);
  }
  return match_number(comparison, {static_cast<uint8_t>(size), field.is_signed}, value);
}

bool match_text(const FilterComparison& comparison, std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const bool found =
      comparison.op == FilterOperator::glob ? glob_matches(comparison.text, text) : comparison.text == text;
  return found != (comparison.inverted || comparison.op == FilterOperator::not_equal);
}

bool match_cpu_mask(const FilterComparison& comparison, std::string_view mask) {
  const auto shared = std::ranges::count_if(comparison.cpus, [&](Cpu cpu) {
    return raw(cpu) / 8 < mask.size() && ((mask[raw(cpu) / 8] >> (raw(cpu) % 8)) & 1) != 0;
  });
  if (comparison.op == FilterOperator::bits) return shared > 0;
  int members = 0;
  for (const char byte : mask) members += std::popcount(static_cast<uint8_t>(byte));
  const bool is_equal = members == shared && shared == std::ssize(comparison.cpus);
  return is_equal == (comparison.op == FilterOperator::equal);
}

bool is_in_function(const FilterComparison& comparison, SymbolSource& symbols, uint64_t address) {
  const Mapping* mapping = symbols.kernel_mapping(address);
  const Symbol* symbol =
      mapping != nullptr ? symbols.symbol(*mapping->module, mapping->offset_of(address)) : nullptr;
  if (symbol == nullptr) return false;
  if (!comparison.text.empty()) return symbol->name == comparison.text;
  return mapping->contains(comparison.number) && symbol->contains(mapping->offset_of(comparison.number));
}

bool match(const FilterComparison& comparison, const Event& event) {
  const Field& field = comparison.field;
  switch (comparison.subject) {
    case FilterSubject::integer:
      if (comparison.operand == FilterOperand::function) {
        return is_in_function(comparison, *event.symbols, event.record.integer(field)) ==
               (comparison.op == FilterOperator::equal);
      }
      return match_number(comparison, element_type(field), event.record.integer(field));
    case FilterSubject::array:
      return match_array(comparison, event.record);
    case FilterSubject::text:
      return match_text(comparison, event.record.text(field));
    case FilterSubject::kernel_string: {
      // A string that cannot be read fails == and != alike.
      const auto text = event.symbols->kernel_string(event.record.integer(field));
      return text && match_text(comparison, *text);
    }
    case FilterSubject::cpu_mask:
      return match_cpu_mask(comparison, event.record.text(field));
    case FilterSubject::cpu:
      // The kernel accepts `cpu & NUMBER`, and it is never true.
      if (comparison.op == FilterOperator::bits && comparison.operand == FilterOperand::number) return false;
      return match_number(comparison, {}, raw(event.cpu));
    case FilterSubject::comm:
      return match_text(comparison, event.task->comm.view());
    case FilterSubject::tid:
      return match_number(comparison, {}, static_cast<uint64_t>(raw(event.task->tid)));
  }
  return false;
}

bool match(const FilterNode& node, const Event& event) {
  if (node.kind == FilterNode::Kind::comparison) return match(node.comparison, event) != node.negated;
  const bool deciding = node.kind == FilterNode::Kind::any;
  for (const FilterNode& part : node.parts) {
    if (match(part, event) == deciding) return deciding != node.negated;
  }
  return deciding == node.negated;
}

void list_fields_of(const FilterNode& node, std::vector<const Field*>& fields) {
  const FilterSubject subject = node.comparison.subject;
  const bool is_of_task = subject == FilterSubject::comm || subject == FilterSubject::tid;
  if (node.kind == FilterNode::Kind::comparison && subject != FilterSubject::cpu && !is_of_task)
    fields.push_back(&node.comparison.field);
  for (const FilterNode& part : node.parts) list_fields_of(part, fields);
}

}  // namespace

struct Filter::Program {
  FilterNode root;
};

Filter::Filter(std::string_view text, const EventType& type) {
  ParsedFilter parsed = parse_filter(text, type);
  if (const auto& problem = parsed.error ? parsed.error : parsed.needs_kernel) {
    throw error_at(text, problem->position, problem->message);
  }
  program_ = std::make_shared<const Program>(Program{std::move(parsed.root)});
}

bool Filter::matches(const Event& event) const { return match(program_->root, event); }

void Filter::list_fields(std::vector<const Field*>& fields) const { list_fields_of(program_->root, fields); }

std::string filter_for_kernel(std::string_view text, const EventType& type) {
  const ParsedFilter parsed = parse_filter(text, type);
  std::string rewritten(text);
  if (parsed.error) return rewritten;
  size_t added = 0;
  for (const size_t position : parsed.shortcut_patterns) rewritten.insert(position + added++, "*");
  return rewritten;
}

}  // namespace kreel
