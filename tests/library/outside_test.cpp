// libkreel as somebody else's project meets it.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "guest/scenario.h"
#include "support/process.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

std::set<std::string> lines_of(const std::string& text) {
  std::set<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

TEST(Outside, TheExampleBuildsAgainstAnInstalledCopyAndFindsThePlantedSleep) {
#if defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "a program without sanitizers cannot load a library with them";
#endif
  KREEL_SCENARIO(planted, "task-state");
  const TempDir folder;
  const std::vector<Arguments> steps{
      {"cmake", "--install", build_path("analyzer/api"), "--prefix", folder / "prefix"},
      {"cp", "-r", source_path("docs/examples/longest_sleeps"), folder / "source"},
      {"cmake", "-S", folder / "source", "-B", folder / "build", "-G", "Ninja",
       "-DCMAKE_PREFIX_PATH=" + folder / "prefix", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wconversion -Werror"},
      {"cmake", "--build", folder / "build"}};
  for (const Arguments& step : steps) {
    const Outcome outcome = run(step);
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  const Outcome outcome = run({folder / "build/longest_sleeps", planted.trace()});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::string heading = planted.text("sleep_d.comm") + " ";
  const size_t at = outcome.out.find(heading);
  ASSERT_NE(at, std::string::npos) << outcome.out;
  EXPECT_NEAR(std::stoll(outcome.out.substr(at + heading.size())), planted.number("sleep_d.duration_ns"),
              10e6);
  EXPECT_THAT(outcome.out.substr(at), HasSubstr(planted.text("sleep_d.function")));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr(planted.text("sleep_s.comm"))));
}

// A release may add to exports.txt, and never take from it.
TEST(Outside, TheLibraryExportsWhatWasPromisedAndNothingElse) {
  const Outcome symbols = run({"nm", "--dynamic", "--defined-only", "--demangle", "--format=just-symbols",
                               build_path("analyzer/api/libkreel.so")});
  ASSERT_EQ(symbols.status, 0) << symbols.err;
  EXPECT_THAT(lines_of(symbols.out),
              testing::ContainerEq(lines_of(read_file(source_path("tests/library/exports.txt")))));
}

}  // namespace
}  // namespace kreel::test
