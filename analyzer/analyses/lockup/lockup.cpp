#include "analyzer/analyses/lockup/lockup.h"

#include <algorithm>
#include <array>

namespace kreel::analyzer {

std::string_view to_string(LockupKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"soft", "hard", "irq-off", "hung-task"};
  return kNames[raw(kind)];
}

void LockupList::add(Lockup lockup) {
  constexpr size_t kKept = 10'000;
  kept_.push_back(std::move(lockup));
  if (kept_.size() < 2 * kKept) return;
  std::ranges::nth_element(kept_, kept_.begin() + kKept, std::greater{}, &Lockup::duration);
  kept_.resize(kKept);
  dropped_ += kKept;
}

}  // namespace kreel::analyzer
