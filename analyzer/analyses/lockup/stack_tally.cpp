#include "analyzer/analyses/lockup/stack_tally.h"

#include <algorithm>
#include <map>

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

void StackTally::add(StackId stack) {
  // The most common stack is almost certainly among the first few hundred distinct ones.
  constexpr size_t kMostStacks = 256;
  if (stack == StackId::none) return;
  ++samples_;
  const auto found = std::ranges::find(entries_, stack, &Entry::stack);
  if (found != entries_.end()) {
    ++found->count;
  } else if (entries_.size() < kMostStacks) {
    entries_.push_back({stack, 1});
  }
}

void StackTally::clear() {
  entries_.clear();
  samples_ = 0;
}

StackTally::Dominant StackTally::dominant(Replay& replay) const {
  std::vector<Entry> entries = entries_;
  std::ranges::stable_sort(entries, std::greater{}, &Entry::count);
  std::map<std::string, Dominant> by_functions;
  const Dominant* best = nullptr;
  for (const Entry& entry : entries) {
    CallStack stack = replay.name(entry.stack);
    Dominant& group = by_functions[fold(stack)];
    if (group.samples == 0) group.stack = std::move(stack);
    group.samples += entry.count;
    if (best == nullptr || group.samples > best->samples) best = &group;
  }
  return best != nullptr ? *best : Dominant{};
}

}  // namespace kreel::analyzer
