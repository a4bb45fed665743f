#include "recorder/sources/events/return_probes.h"

#include <gtest/gtest.h>

namespace kreel {

using namespace recorder;

namespace {

bool is_dangerous(std::string_view function, const std::string& release,
                  std::string_view architecture = "x86_64") {
  return ReturnProbe{function, false, architecture, KernelVersion::parse(release)}.danger().has_value();
}

TEST(ReturnProbes, OnlyFunctionsThatCallNothingOfTheProgramsAreSafe) {
  for (const char* safe : {"malloc", "realloc", "mmap"})
    EXPECT_FALSE(is_dangerous(safe, "6.1.0-47-amd64")) << safe;
  for (const char* other : {"handle_request", "_Znwm", "qsort", "read", "0x1234", "malloc+0x10"})
    EXPECT_TRUE(is_dangerous(other, "6.1.0-47-amd64")) << other;
}

TEST(ReturnProbes, NoneIsSafeOnKernelsWhereSeccompKillsForIt) {
  for (const char* release : {"6.11.0-26-generic", "6.12.9+bpo-amd64", "6.12.13", "6.13.2"}) {
    EXPECT_TRUE(is_dangerous("malloc", release)) << release;
    EXPECT_FALSE(is_dangerous("malloc", release, "aarch64")) << release;
  }
  for (const char* release : {"6.10.14", "6.12.14", "6.13.3", "6.14.0"})
    EXPECT_FALSE(is_dangerous("malloc", release)) << release;
}

}  // namespace
}  // namespace kreel
