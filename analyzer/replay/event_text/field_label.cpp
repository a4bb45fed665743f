#include "analyzer/replay/event_text/field_label.h"

#include "analyzer/replay/event_text/step.h"
#include "format/base/strings.h"

namespace kreel::analyzer {

struct FieldLabel::Program {
  event_text::Steps steps;
  uint32_t slot = 0;
  uint32_t slot_count = 0;
};

FieldLabel::FieldLabel(const EventType& type, std::string_view field_name) {
  auto program = std::make_shared<Program>();
  const Field* field = type.find_integer(field_name);
  // A label is the first run of conversions such as "%s%s" that name the field, with no text between them.
  for (event_text::Step& step : event_text::compile_print_format(type).value_or(event_text::Steps{})) {
    const bool is_word = step.style == event_text::Style::text || step.style == event_text::Style::character;
    const bool is_label = is_word && std::ranges::count(step.fields, field) > 0;
    if (!program->steps.empty() && !(is_label && step.literal.empty())) break;
    if (!is_label) continue;
    step.literal.clear();
    program->steps.push_back(std::move(step));
    program->slot = field->slot;
    program->slot_count = type.slot_count;
  }
  program_ = std::move(program);
}

bool FieldLabel::exists() const { return !program_->steps.empty(); }

std::string FieldLabel::of(const Record& record) const {
  std::string label;
  event_text::run_steps(program_->steps, record, nullptr, label);
  return std::string(trim(label));
}

std::string FieldLabel::of(uint64_t value) const {
  if (!exists()) return "";
  std::vector<uint64_t> values(program_->slot_count);
  values[program_->slot] = value;
  const std::string_view no_text;
  return of(Record{values.data(), &no_text});
}

}  // namespace kreel::analyzer
