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
    {"young", "younger than --min-age, or than this stack's other objects were when they were freed"},
    {"loss", "lived across a loss of events, which may have held the free"},
    {"hidden-free", "this stack frees by a path that no recorded event shows"},
    {"frees-not-recorded", "the recording left frees out, so it proves no leak"},
    {"process-ended",
     "never freed, but given back at exec or exit; --pid or --comm judges a process at its exit"},
}};

}  // namespace

std::string_view to_string(Doubt doubt) { return kDoubtTexts[raw(doubt)].name; }
std::string_view explain(Doubt doubt) { return kDoubtTexts[raw(doubt)].explanation; }

uint64_t Leak::growth() const {
  constexpr double kFastest = 1e18;
  if (!is_steady || last <= first) return 0;
  const double seconds = std::chrono::duration<double>(last - first).count();
  return static_cast<uint64_t>(std::min(static_cast<double>(weight()) / seconds, kFastest));
}

}  // namespace kreel::analyzer
