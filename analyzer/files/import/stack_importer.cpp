#include "analyzer/files/import/stack_importer.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/sort_unique.h"

namespace kreel::analyzer::perf_data {

CallChain StackImporter::read_chain(const Sample& sample, uint16_t mode) {
  words_.resize(sample.chain.size() / sizeof(uint64_t));
  if (!words_.empty()) std::memcpy(words_.data(), sample.chain.data(), sample.chain.size());
  CallChain chain;
  uint64_t context = 0;
  if (mode == PERF_RECORD_MISC_KERNEL) context = PERF_CONTEXT_KERNEL;
  if (mode == PERF_RECORD_MISC_USER) context = PERF_CONTEXT_USER;
  // The frames of guests, and the token that stands for deferred frames, come after markers of their own.
  for (auto first = words_.begin(); first != words_.end();) {
    const auto end =
        std::find_if(first, words_.end(), [](uint64_t word) { return word >= PERF_CONTEXT_MAX; });
    if (context == PERF_CONTEXT_KERNEL && chain.kernel.empty()) chain.kernel = {first, end};
    if (context == PERF_CONTEXT_USER && chain.user.empty()) chain.user = {first, end};
    if (end == words_.end()) break;
    context = *end;
    first = end + 1;
  }
  // Only stack frames get mappings and symbols, so a sample with no call chain gets its ip as one frame.
  if (chain.kernel.empty() && chain.user.empty() && sample.ip != 0) {
    if (mode == PERF_RECORD_MISC_KERNEL) chain.kernel = {&sample.ip, 1};
    if (mode == PERF_RECORD_MISC_USER) chain.user = {&sample.ip, 1};
  }
  return chain;
}

void StackImporter::read_registers(const Sample& sample, uint64_t register_mask, CallChain& chain) {
  registers_.clear();
  if (sample.registers.empty()) return;
  for (const uint8_t bit : layout_->perf_bits) {
    const auto earlier = static_cast<size_t>(std::popcount(register_mask & ((uint64_t{1} << bit) - 1)));
    registers_.push_back(load<uint64_t>(&sample.registers[earlier * sizeof(uint64_t)]));
  }
  chain.user = {&registers_[layout_->program_counter], 1};
}

void StackImporter::fill(const StackCopyFields& fields, const Sample& sample, const AddressSpace* space,
                         uint64_t* values, std::string_view* strings) {
  const bool can_unwind = sample.register_abi == PERF_SAMPLE_REGS_ABI_64 && !registers_.empty() &&
                          space != nullptr && space->find(registers_[layout_->program_counter]) != nullptr;
  const ByteSpan registers(reinterpret_cast<const uint8_t*>(registers_.data()),
                           registers_.size() * sizeof(uint64_t));
  if (can_unwind) {
    // A return address is in a register or on the stack, so unwinding needs no other mappings.
    used_.clear();
    for (const ByteSpan memory : {registers, sample.stack}) {
      for (ByteReader words(memory); words.left() >= sizeof(uint64_t);) {
        if (const Mapping* mapping = space->find(words.word() & layout_->address_mask))
          used_.push_back(mapping);
      }
    }
    sort_unique(used_);
    used_.resize(std::min<size_t>(used_.size(), 256));
    encoded_ = encode_mappings(used_);
  }
  const std::pair<const Field*, std::string_view> contents[] = {{fields.registers, as_text(registers)},
                                                                {fields.stack, as_text(sample.stack)},
                                                                {fields.mappings, encoded_},
                                                                {fields.vdso, ""}};
  for (const auto& [field, bytes] : contents) {
    values[field->slot] = field->slot;
    strings[field->slot] = can_unwind ? bytes : "";
  }
}

}  // namespace kreel::analyzer::perf_data
