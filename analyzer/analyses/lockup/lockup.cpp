#include "analyzer/analyses/lockup/lockup.h"

#include <algorithm>

namespace kreel::analyzer {

std::string_view to_string(LockupKind kind) {
  switch (kind) {
    case LockupKind::soft:
      return "soft";
    case LockupKind::hard:
      return "hard";
    case LockupKind::irq_off:
      return "irq-off";
    case LockupKind::hung_task:
      return "hung-task";
  }
  return "unknown";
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
