#include "analyzer/models/interrupts/interrupts.h"

#include <fmt/core.h>

#include <array>

#include "analyzer/replay/event_text/field_label.h"
#include "analyzer/replay/partial_recording.h"
#include "analyzer/replay/symbols/kernel_symbol.h"

namespace kreel::analyzer {

std::string_view to_string(InterruptKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"irq", "vector", "softirq", "tasklet"};
  return kNames[raw(kind)];
}

Interrupts::Interrupts(Replay& replay) : replay_(replay) {
  for (const StagePair& pair : find_stage_pairs(replay.info(), "irq:*_entry", "irq:*_exit")) {
    if (pair.part == "irq_handler") subscribe(pair, InterruptKind::irq, "irq");
    if (pair.part == "softirq") subscribe(pair, InterruptKind::softirq, "vec");
    if (pair.part.starts_with("tasklet")) subscribe(pair, InterruptKind::tasklet, "func");
  }
  for (const StagePair& pair : find_stage_pairs(replay.info(), "irq_vectors:*_entry", "irq_vectors:*_exit"))
    subscribe(pair, InterruptKind::vector, "vector");
  running_.watch_gaps(replay, types_, unpaired_);
}

void Interrupts::subscribe(const StagePair& pair, InterruptKind kind, std::string_view number_field) {
  const Source source{kind, pair.entry->find_integer(number_field), pair.exit->find_integer(number_field),
                      kind == InterruptKind::irq ? pair.entry->find_text("name") : nullptr, pair.part};
  if (source.entry_number == nullptr || source.exit_number == nullptr) return;
  // If only some events were sampled, an entry would pair with the exit of a later run.
  if (is_thinned(*pair.entry) || is_thinned(*pair.exit)) return;
  const auto index = static_cast<uint32_t>(sources_.size());
  sources_.push_back(source);
  types_.insert(types_.end(), {pair.entry, pair.exit});
  replay_.on(*pair.entry, [this, index](const Event& event) { on_entry(index, event); });
  replay_.on(*pair.exit, {source.exit_number}, [this, index](const Event& event) { on_exit(index, event); });
}

std::string Interrupts::name_handler(const Source& source, const Event& entry) {
  if (source.kind == InterruptKind::vector) return source.part;
  if (source.kind == InterruptKind::irq)
    return std::string(source.name != nullptr ? entry.record.text(*source.name) : "irq");
  if (source.kind == InterruptKind::softirq) {
    const FieldLabel label(*entry.type, "vec");
    return label.exists() ? label.of(entry.record) : "softirq";
  }
  const uint64_t address = entry.record.integer(*source.entry_number);
  const Symbol* symbol = kernel_symbol(*entry.symbols, address);
  return symbol != nullptr ? symbol->name : fmt::format("{:#x}", address);
}

void Interrupts::on_entry(uint32_t index, const Event& event) {
  const Source& source = sources_[index];
  const uint64_t number = event.record.integer(*source.entry_number);
  const size_t name =
      source.name != nullptr ? std::hash<std::string_view>{}(event.record.text(*source.name)) : 0;
  const auto [id, is_new] = handler_ids_.try_emplace(
      {index, number, name}, InterruptHandlerId{static_cast<uint32_t>(handlers_.size())});
  if (is_new) handlers_.push_back({source.kind, number, name_handler(source, event), event.type});
  running_.start({index, event.cpu}, {event.time, event.cpu, stack_of(event), *event.task}, id->second);
}

void Interrupts::on_exit(uint32_t index, const Event& event) {
  const uint64_t number = event.record.integer(*sources_[index].exit_number);
  const auto* entered = running_.end({index, event.cpu}, event.time,
                                     [&](const auto& start) { return handler(start.tag).number == number; });
  if (entered == nullptr) return;
  const InterruptSpan span{entered->tag, entered->at, event.time, stack_of(event)};
  for (const SpanHandler& listener : listeners_) listener(span);
}

std::vector<InterruptSpan> Interrupts::open_spans() const {
  std::vector<InterruptSpan> spans;
  for (const auto& start : running_.open()) spans.push_back({start.tag, start.at});
  return spans;
}

}  // namespace kreel::analyzer
