// Turns a sample's call chain, and its copy of the user stack, into what a trace holds.
#pragma once

#include "analyzer/files/import/record_parser.h"
#include "format/file/write/trace_writer.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer::perf_data {

class StackImporter {
 public:
  explicit StackImporter(std::string_view architecture) : layout_(RegisterLayout::of(architecture)) {}

  // Leaves the chain's `space` unset. The result is valid until the next call.
  CallChain read_chain(const Sample& sample, uint16_t mode);

  // Replaces the chain's user frames with the user program counter, from which replay will unwind.
  void read_registers(const Sample& sample, uint64_t register_mask, CallChain& chain);
  // Fills the stack copy fields for the sample that was last passed to read_registers().
  void fill(const StackCopyFields& fields, const Sample& sample, const AddressSpace* space, uint64_t* values,
            std::string_view* strings);

 private:
  const RegisterLayout* layout_;
  std::vector<uint64_t> words_;
  std::vector<uint64_t> registers_;  // by DWARF number; empty if there is nothing to unwind
  std::vector<const Mapping*> used_;
  std::string encoded_;
};

}  // namespace kreel::analyzer::perf_data
