#include "analyzer/models/kernel/kernel_frames.h"

#include <algorithm>

namespace kreel::analyzer {
namespace {

auto with_role(FunctionRole role) {
  return [role](const NamedFrame& frame) { return has_role(frame, role); };
}

}  // namespace

bool is_in_softirq(const CallStack& stack) {
  return !stack.empty() &&
         std::any_of(stack.begin() + 1, stack.end(), with_role(FunctionRole::runs_softirqs));
}

bool enables_interrupts(const CallStack& stack) {
  return !stack.empty() && (has_role(stack[0], FunctionRole::enables_interrupts) ||
                            has_role(stack[0], FunctionRole::runs_softirqs));
}

CallStack interrupted_part(CallStack stack) {
  const auto entry = std::ranges::find_if(stack, with_role(FunctionRole::timer_entry));
  if (entry != stack.end() && std::any_of(stack.begin(), entry, with_role(FunctionRole::timer_handler)))
    stack.erase(stack.begin(), entry + 1);
  return stack;
}

const NamedFrame* find_culprit(const CallStack& stack) {
  const auto found = std::ranges::find_if(stack, [](const NamedFrame& frame) {
    return frame.in_kernel && frame.has_symbol && !has_role(frame, FunctionRole::tracing) &&
           !has_role(frame, FunctionRole::waiting_machinery);
  });
  return found != stack.end() ? &*found : nullptr;
}

std::string culprit(const CallStack& stack) {
  if (const NamedFrame* found = find_culprit(stack)) return found->name;
  return !stack.empty() && stack[0].has_symbol ? stack[0].name : "";
}

}  // namespace kreel::analyzer
