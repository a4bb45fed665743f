#include "heap_trace.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string leaking_trace(HeapTrace& heap) {
  heap.alloc(1ms, 1, "leaky");
  return heap.trace.finish(1s);
}

TEST(Kmemleak, DoesNotClearASelectionThatHoldsNoAllocation) {
  HeapTrace heap;
  const Outcome outcome = kreel({"kmemleak", "--comm", "mistyped", leaking_trace(heap)});
  EXPECT_THAT(outcome.out, HasSubstr("nothing is known of leaks"));
  EXPECT_THAT(outcome.err, HasSubstr("no allocation matches --comm"));
}

TEST(Kmemleak, RefusesToPrintFoldedStacksInPlaceOfJson) {
  HeapTrace heap;
  const Outcome outcome = kreel({"kmemleak", "--folded", "--json", leaking_trace(heap)});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
}

}  // namespace
}  // namespace kreel::test
