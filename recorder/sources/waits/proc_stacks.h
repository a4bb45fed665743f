#pragma once

#include "format/file/write/trace_writer.h"
#include "recorder/machine/kernel_symbols.h"

namespace kreel::recorder {

// /proc gives a stack's frames as function names, but a trace stores addresses.
class ProcStacks {
 public:
  ProcStacks(KernelSymbols& symbols, TraceWriter& writer) : symbols_(symbols), writer_(writer) {}

  // `frames` are as in ThreadStatus. With a `space`, the stack gets `user_address` as its one user frame.
  StackRef intern(const std::vector<std::string>& frames, uint64_t user_address = 0,
                  const AddressSpace* space = nullptr);

 private:
  std::optional<uint64_t> address_of(const std::string& frame);

  KernelSymbols& symbols_;
  TraceWriter& writer_;
  absl::flat_hash_map<std::string, std::optional<uint64_t>> addresses_;  // a search by name is slow
};

}  // namespace kreel::recorder
