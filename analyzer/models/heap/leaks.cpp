#include "analyzer/models/heap/leaks.h"

#include <algorithm>

namespace kreel::analyzer {
namespace {

struct DoubtText {
  std::string_view name;
  std::string_view explanation;
};

constexpr std::array<DoubtText, kDoubts> kDoubtTexts{{
    {"", ""},
    {"young", "younger than --min-age, or than the usual lifetime of this stack's objects"},
    {"loss", "events were lost after the allocation, and the free may be among them"},
    {"hidden-free", "this stack's objects are freed in a way that the trace does not show"},
    {"frees-not-recorded", "not all frees were recorded, so these objects may have been freed"},
    {"process-ended",
     "released only by exec or exit; with --pid or --comm, memory held at exit counts as leaked"},
}};

}  // namespace

std::string_view to_string(Doubt doubt) { return kDoubtTexts[raw(doubt)].name; }
std::string_view explain(Doubt doubt) { return kDoubtTexts[raw(doubt)].explanation; }

uint64_t Leak::growth() const {
  constexpr double kFastest = 1e18;
  const Duration time = followed > Duration::zero() ? followed
                        : is_steady                 ? elapsed(first, last)
                                                    : Duration{};
  if (time == Duration::zero()) return 0;
  const auto gained = static_cast<double>(weight() - std::min(first_size, weight()));
  return static_cast<uint64_t>(std::min(gained / std::chrono::duration<double>(time).count(), kFastest));
}

}  // namespace kreel::analyzer
