#include "analyzer/replay/symbols/unwinder.h"

#include "format/base/error.h"
#include "format/base/limits.h"

namespace kreel::analyzer {

const AddressSpace& Unwinder::space_of(std::string_view encoded) {
  constexpr size_t kMostBytes = size_t{8} << 20;
  const absl::string_view key(encoded.data(), encoded.size());
  if (const auto found = spaces_.find(key); found != spaces_.end()) return found->second;
  if (space_bytes_ > kMostBytes) {
    spaces_.clear();
    space_bytes_ = 0;
  }
  space_bytes_ += encoded.size() + sizeof(AddressSpace);
  AddressSpace& space = spaces_[key];
  try {
    space = decode_mappings(encoded);
  } catch (const FormatError&) {
    // With no mappings, the sample keeps the stack that it has.
  }
  return space;
}

const FrameRules* Unwinder::rules_at(const Location& location, const RegisterLayout& layout) {
  constexpr size_t kMostRules = size_t{1} << 16;
  if (rules_.size() >= kMostRules) rules_.clear();
  const Module& module = *location.mapping->module;
  const auto [entry, is_new] = rules_.try_emplace(std::pair(module.key, location.symbol_offset()));
  if (is_new) {
    entry->second = files_.frame_rules(location, layout.perf_bits.size());
    if (!entry->second && module.kind == ModuleKind::file && !files_.has_code(module))
      missing_.lacks_unwind_tables(module);
  }
  return entry->second ? &*entry->second : nullptr;
}

void Unwinder::add_callers(Registers registers, const StackMemory& stack, const AddressSpace& space,
                           const RegisterLayout& layout) {
  while (frames_.size() + 1 < limits::kStackDepth) {
    const FrameRules* rules = rules_at(frames_.back(), layout);
    const auto caller = rules != nullptr ? rules->caller(registers, stack, layout) : std::nullopt;
    if (!caller && (rules == nullptr || !rules->has_caller())) return;
    if (!caller) break;
    registers = *caller;
    const uint64_t address = *registers[layout.program_counter];
    const Mapping* mapping = space.find(address);
    if (mapping == nullptr) return;
    frames_.push_back(
        {address, mapping, rules->is_signal_frame() ? LocationKind::user : LocationKind::user_return});
  }
  if (frames_.size() < limits::kStackDepth) frames_.push_back(Location::truncation());
}

const Stack* Unwinder::unwind(const Event& event, const StackCopyFields& fields,
                              std::string_view architecture) {
  const RegisterLayout* layout = RegisterLayout::of(architecture);
  const ByteSpan values = as_byte_span(event.record.text(*fields.registers));
  if (layout == nullptr || event.stack == nullptr ||
      values.size() != layout->perf_bits.size() * sizeof(uint64_t))
    return event.stack;
  if (last_ == std::pair(event.record.values, event.time)) return unwound_.get();

  last_ = {};
  frames_.clear();
  for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller)
    frames_.push_back(*frame->location);
  const Location entry = frames_.back();
  if (entry.kind != LocationKind::user || entry.mapping == nullptr) return event.stack;
  if (const std::string_view image = event.record.text(*fields.vdso); !image.empty())
    files_.set_vdso_image(*entry.mapping->module, image);

  Registers registers;
  for (size_t i = 0; i < layout->perf_bits.size(); ++i)
    registers[i] = load<uint64_t>(&values[i * sizeof(uint64_t)]);
  add_callers(registers, {*registers[layout->stack_pointer], event.record.text(*fields.stack)},
              space_of(event.record.text(*fields.mappings)), *layout);

  unwound_.assign(frames_);
  last_ = {event.record.values, event.time};
  return unwound_.get();
}

}  // namespace kreel::analyzer
