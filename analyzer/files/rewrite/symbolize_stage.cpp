#include "analyzer/files/rewrite/symbolize_stage.h"

#include <algorithm>

namespace kreel::analyzer {

void SymbolizeStage::start(CopyPlan& plan) {
  source_ = plan.info;
  for (EventType& type : plan.info.types) {
    auto& unwound = unwound_.emplace_back();
    const auto fields = StackCopyFields::of(source_.type(type.id));
    if (!fields) continue;
    unwound = {*fields};
    type.fields.clear();
    type.slot_count = 0;
    for (const Field& field : source_.type(type.id).fields) {
      if (is_stack_copy(field)) continue;
      type.add_field(field);
      for (uint32_t i = 0; i < field.slot_count; ++i) unwound->kept_slots.push_back(field.slot + i);
    }
  }
  copy_ = plan.info;
}

void SymbolizeStage::on_event(const Event& event) {
  Event changed = event;
  if (const auto& unwound = unwound_[raw(event.type->id)]) {
    values_.clear();
    for (const uint32_t slot : unwound->kept_slots) values_.push_back(event.record.values[slot]);
    changed.type = &copy_.type(event.type->id);
    changed.stack = symbolizer_.unwind(event, unwound->fields, source_.architecture);
    changed.record.values = values_.data();
  }
  Rewrite::on_event(changed);
  frames_.clear();
}

void SymbolizeStage::change_stack(std::vector<Location>& frames) { frames_ = frames; }

// A lookup in debug files needs a mapping, which only stack frames have. Fields keep their recorded symbols.
const Symbol* SymbolizeStage::symbol(const Module& module, uint64_t offset) {
  const Symbol* recorded = Rewrite::symbol(module, offset);
  const auto frame = std::ranges::find_if(frames_, [&](const Location& location) {
    return location.mapping != nullptr && location.mapping->module->key == module.key &&
           location.symbol_offset() == offset;
  });
  return frame == frames_.end() ? recorded : symbolizer_.complete(*frame, frame != frames_.begin(), recorded);
}

}  // namespace kreel::analyzer
