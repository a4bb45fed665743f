#include "analyzer/replay/event_text/print_format.h"

#include <set>

#include "analyzer/replay/event_text/step.h"

namespace kreel::analyzer {
namespace {

using event_text::Step;
using event_text::Steps;
using event_text::Style;

bool is_unknown(const Step& step) { return step.style == Style::unknown; }
bool has_value(const Step& step) { return step.style != Style::unknown && step.style != Style::nothing; }

// Appends name=value for the fields that only "?" arguments use, so that no value is lost.
void add_hidden_fields(Steps& steps, const EventType& type) {
  std::set<const Field*> hidden;
  for (const Step& step : steps) {
    if (is_unknown(step)) hidden.insert(step.fields.begin(), step.fields.end());
  }
  for (const Step& step : steps) {
    if (!has_value(step)) continue;
    for (const Field* field : step.fields) hidden.erase(field);
  }
  if (!hidden.empty() && steps.back().style == Style::nothing && steps.back().literal.ends_with('\n')) {
    steps.back().literal.pop_back();
  }
  for (const Field& field : type.fields) {
    if (hidden.contains(&field)) event_text::add_field_steps(steps, field);
  }
}

}  // namespace

struct PrintFormat::Program {
  Steps steps;
  Fidelity fidelity = Fidelity::fields_only;
};

PrintFormat::PrintFormat(const EventType& type) {
  auto program = std::make_shared<Program>();
  std::optional<Steps> steps = event_text::compile_print_format(type);
  const bool is_whole = steps && std::ranges::none_of(*steps, is_unknown);
  if (is_whole || (steps && std::ranges::any_of(*steps, has_value))) {
    add_hidden_fields(*steps, type);
    *program = {std::move(*steps), is_whole ? Fidelity::whole : Fidelity::partial};
  } else {
    for (const Field& field : type.fields) {
      if (!field.name.starts_with("common_")) event_text::add_field_steps(program->steps, field);
    }
  }
  program_ = std::move(program);
}

void PrintFormat::append(std::string& out, const Event& event) const {
  event_text::run_steps(program_->steps, event.record, event.symbols, out);
}

PrintFormat::Fidelity PrintFormat::fidelity() const { return program_->fidelity; }

}  // namespace kreel::analyzer
