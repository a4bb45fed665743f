#include "recorder/sources/waits/proc_stacks.h"

namespace kreel::recorder {

StackRef ProcStacks::intern(const std::vector<std::string>& frames, uint64_t user_address,
                            const AddressSpace* space) {
  std::vector<uint64_t> addresses;
  for (const std::string& frame : frames) {
    if (const auto address = address_of(frame)) addresses.push_back(*address);
  }
  if (addresses.empty()) return StackRef::none;
  return writer_.intern(CallChain{addresses, {&user_address, space != nullptr ? 1U : 0U}, space});
}

std::optional<uint64_t> ProcStacks::address_of(const std::string& frame) {
  constexpr size_t kMostKept = 1024;
  // A module can be loaded again at another address, so its frames are looked up each time.
  if (frame.ends_with(']')) {
    // Looking up an unknown address makes KernelSymbols check for a module that is still initialising.
    symbols_.kernel_mapping(UINT64_MAX);
    return symbols_.address_of_frame(frame);
  }
  if (addresses_.size() >= kMostKept) addresses_.clear();
  const auto [entry, is_new] = addresses_.try_emplace(frame);
  if (is_new) entry->second = symbols_.address_of_frame(frame);
  return entry->second;
}

}  // namespace kreel::recorder
