// What the recorder must not do to the machine, or store of it.
#include <gmock/gmock.h>

#include <set>

#include "format/base/strings.h"
#include "guest/scenario.h"
#include "support/rows.h"

namespace kreel::test {
namespace {

TEST(Harm, NoLongListOfSlabsIsWalkedAndEveryCacheIsStillCounted) {
  KREEL_FRESH_SCENARIO(run, "slab-fragments");
  ASSERT_GT(run.number("partial_slabs"), 10'000);
  if (run.text("kernel.release").starts_with("6.1.")) {
    EXPECT_EQ(kreel_json({"info", run.file("watched.kreel")}).at("events"), 0);
  }
  const Json counted = column(kreel_json({"counters", "--name", "slab", run.trace()}).at("slabs"), "name");
  const std::string names = read_file(run.file("names"));
  std::set<std::string> expected;
  for (const std::string_view name : split(trim(names), '\n'))
    expected.insert("slab." + std::string(name) + ".bytes");
  EXPECT_THAT(counted.get<std::vector<std::string>>(), testing::UnorderedElementsAreArray(expected));
}

TEST(Harm, NothingBehindTheArrayOfABulkFreeIsStored) {
  KREEL_FRESH_SCENARIO(run, "leak-exact");
  size_t short_arrays = 0;
  for (const Json& event : kreel_json_lines({"trace", "-e", "kprobe:kmem_cache_free_bulk", run.trace()})) {
    if (!event.contains("fields")) continue;
    const std::vector<uint64_t> objects = event.at("fields").at("objects");
    const size_t count = std::min(event.at("fields").at("count").get<size_t>(), objects.size());
    short_arrays += count < objects.size();
    EXPECT_THAT(std::vector(objects.begin() + static_cast<ptrdiff_t>(count), objects.end()),
                testing::Each(0U));
  }
  EXPECT_GT(short_arrays, 0U);
}

}  // namespace
}  // namespace kreel::test
