#include "recorder/machine/kallsyms_cache.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/paths.h"

namespace kreel::recorder {
namespace {

using testing::ElementsAre;

TEST(KallsymsCache, TheCopyServesOnlyTheSameModulesAndOnlyWhileTheKernelShowsAddresses) {
  if (geteuid() != 0) GTEST_SKIP() << "only root keeps a copy";
  const test::TempDir folder;
  const std::string kallsyms = folder / "kallsyms", copy = folder / "cache/copy";
  const auto read = [&](const std::string& now_printed, const std::string& modules) {
    test::write_file(kallsyms, now_printed);
    std::vector<std::string> lines;
    KallsymsCache{kallsyms, copy, modules}.for_each_line([&](std::string_view line) {
      lines.emplace_back(line);
      return line.ends_with("code");
    });
    return lines;
  };
  EXPECT_THAT(read("10 T code\n20 D data\n", "ext4"), ElementsAre("10 T code", "20 D data"));
  EXPECT_THAT(read("30 T code\n", "ext4"), ElementsAre("10 T code"));
  EXPECT_THAT(read("00 T code\n", "ext4"), ElementsAre("00 T code"));
  EXPECT_THAT(read("40 T code\n", "ext4 xfs"), ElementsAre("40 T code"));
  chmod(copy.c_str(), 0666);
  EXPECT_THAT(read("50 T code\n", "ext4 xfs"), ElementsAre("50 T code"));
}

}  // namespace
}  // namespace kreel::recorder
