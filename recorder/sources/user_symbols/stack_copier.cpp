#include "recorder/sources/user_symbols/stack_copier.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>

#include "format/base/bytes.h"
#include "format/base/error.h"
#include "format/base/units.h"
#include "recorder/sources/user_symbols/code_file.h"

namespace kreel::recorder {
namespace {

const RegisterLayout* own_layout() {
#if defined(__x86_64__)
  return RegisterLayout::of("x86_64");
#elif defined(__aarch64__)
  return RegisterLayout::of("aarch64");
#else
  return nullptr;
#endif
}

uint64_t register_mask(const RegisterLayout& layout) {
  uint64_t mask = 0;
  for (const uint8_t bit : layout.perf_bits) mask |= uint64_t{1} << bit;
  return mask;
}

std::string_view text_of(std::span<const uint64_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace

uint32_t parse_call_graph(std::string_view text) {
  constexpr uint64_t kUsual = 8192, kMost = 65528;  // a sample's size must fit 16 bits
  constexpr std::string_view kSized = "dwarf,";
  if (text == "fp") return 0;
  if (text != "dwarf" && !text.starts_with(kSized)) throw UsageError("it takes fp, dwarf or dwarf,SIZE");
  if (own_layout() == nullptr) throw UsageError("dwarf works on x86-64 and arm64 only");
  const uint64_t bytes = text == "dwarf" ? kUsual : parse_size(text.substr(kSized.size()));
  if (bytes == 0 || bytes > 64 << 10) throw UsageError("a stack copy takes from 8 bytes to 64K");
  return static_cast<uint32_t>(std::min((bytes + 7) / 8 * 8, kMost));
}

void plan_stack_copy(uint32_t bytes, perf_event_attr& attr, EventType& type) {
  attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attr.sample_regs_user = register_mask(*own_layout());
  attr.sample_stack_user = bytes;
  attr.exclude_callchain_user = 1;  // without frame pointers, the kernel's walk gives wrong callers
  StackCopyFields::add_to(type);
}

StackCopier::StackCopier() : layout_(own_layout()) {}

std::span<const uint64_t> StackCopier::read(const uint64_t* words) {
  register_count_ = 0;
  stack_ = {};
  const uint64_t abi = *words++;
  if (abi == PERF_SAMPLE_REGS_ABI_NONE) return {};
  const std::span<const uint8_t> bits = layout_->perf_bits;
  const uint64_t mask = register_mask(*layout_);
  for (size_t i = 0; i < bits.size(); ++i)
    registers_[i] = words[std::popcount(mask & ((uint64_t{1} << bits[i]) - 1))];
  words += bits.size();
  if (const uint64_t room = *words++ / sizeof(uint64_t); abi == PERF_SAMPLE_REGS_ABI_64) {
    register_count_ = bits.size();
    if (room > 0) stack_ = {words, std::min(words[room] / sizeof(uint64_t), room)};
  }
  return {&registers_[layout_->program_counter], 1};
}

// Encodes the mappings that the registers or the stack point into. Unwinding can need no others.
std::string_view StackCopier::mappings_in_use(const AddressSpace& space) {
  constexpr size_t kMostEncodedBytes = 128 << 10;
  used_.clear();
  for (const auto words : {std::span<const uint64_t>(registers_).first(register_count_), stack_}) {
    for (const uint64_t word : words) {
      const uint64_t address = word & layout_->address_mask;
      if (address < space.mappings.front().start || address >= space.mappings.back().end) continue;
      const Mapping* mapping = space.find(address);
      if (mapping != nullptr && std::ranges::find(used_, mapping) == used_.end()) used_.push_back(mapping);
    }
  }
  std::ranges::sort(used_);
  size_t hash = 0;
  for (const Mapping* mapping : used_) hash = absl::HashOf(hash, mapping->start);
  if (encoded_bytes_ > kMostEncodedBytes) {
    encoded_.clear();
    encoded_bytes_ = 0;
  }
  const auto [entry, is_new] = encoded_.try_emplace(std::pair(space.version, hash));
  if (is_new) {
    entry->second = encode_mappings(used_);
    encoded_bytes_ += entry->second.size() + sizeof *entry;
  }
  return entry->second;
}

void StackCopier::fill(const StackCopyFields& fields, const AddressSpace* space, uint64_t* values,
                       std::string_view* strings) {
  const auto set = [&](const Field* field, std::string_view bytes) {
    values[field->slot] = field->slot;
    strings[field->slot] = bytes;
  };
  const Mapping* entry =
      space != nullptr && register_count_ > 0 ? space->find(registers_[layout_->program_counter]) : nullptr;
  // Outside every known mapping there is nothing to unwind by.
  set(fields.registers, entry != nullptr ? text_of(std::span(registers_).first(register_count_)) : "");
  set(fields.stack, entry != nullptr ? text_of(stack_) : "");
  set(fields.mappings, entry != nullptr ? mappings_in_use(*space) : "");
  const bool is_in_vdso = entry != nullptr && entry->module->kind == ModuleKind::vdso;
  set(fields.vdso, is_in_vdso ? vdso_image(*entry->module) : "");
}

}  // namespace kreel::recorder
