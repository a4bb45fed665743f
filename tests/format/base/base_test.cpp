#include <gmock/gmock.h>

#include "format/base/error.h"
#include "format/base/options.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;

TEST(Units, DurationsTakeUnitsAndExactFractions) {
  EXPECT_EQ(parse_duration("0.3s"), 300ms);
  EXPECT_EQ(parse_duration_or_ms("250"), 250ms);
  EXPECT_EQ(parse_duration("0"), 0ms);
  EXPECT_THROW(parse_duration("250"), UsageError);
  EXPECT_EQ(parse_duration_or_ms(".5"), 500us);
  EXPECT_EQ(parse_duration(" 7 ns "), 7ns);
  EXPECT_EQ(parse_duration("1.5m"), 90s);
  EXPECT_EQ(parse_duration("720h"), 720h);
  EXPECT_EQ(parse_duration("12.345678901s"), 12'345'678'901ns);
}

TEST(Units, WhatIsNotADurationIsRefused) {
  for (const char* text : {"", "s", "-1s", "1,5s", "1.2.3", "5 parsecs", "1e3", "9999999999h", "."}) {
    EXPECT_THROW(parse_duration(text), UsageError) << text;
  }
}

TEST(Units, SizesArePowersOf1024HoweverSpelled) {
  for (const char* text : {"1536K", "1.5M", "1.5m", "1.5MB", "1.5 MiB", "1572864", "1572864B"}) {
    EXPECT_EQ(parse_size(text), 1572864u) << text;
  }
  EXPECT_THROW(parse_size("1X"), UsageError);
}

TEST(Units, CpuListsAreSortedAndComeBackAsRanges) {
  EXPECT_EQ(format_cpu_list(parse_cpu_list("8, 0-2,1,3,10-11\n")), "0-3,8,10-11");
  for (const char* text : {"", "3-1", "a", "1,", "0-99999999"}) {
    EXPECT_THROW(parse_cpu_list(text), UsageError) << text;
  }
}

TEST(Units, FiguresArePrintedToThreeDigits) {
  EXPECT_EQ(format_duration(999ns), "999 ns");
  EXPECT_EQ(format_duration(999'700ns), "1.00 ms");
  EXPECT_EQ(format_duration(12'340us), "12.3 ms");
  EXPECT_EQ(format_size(4096), "4.00 KiB");
  EXPECT_EQ(format_count(1234567, "event"), "1,234,567 events");
  EXPECT_EQ(format_seconds(-1'000'000'250ns), "-1.000000250");
}

TEST(Printable, KeepsTextAndEscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("caf\xc3\xa9 <b>"), "caf\xc3\xa9 <b>");
  EXPECT_EQ(printable("\x1b[2J\n\x7f"), "\\x1b[2J\\n\\x7f");
  EXPECT_EQ(printable("half\xe2\x82"), "half\\xe2\\x82");
  EXPECT_EQ(printable("\xc2\x9b\xe2\x80\xae"), "\\xc2\\x9b\\xe2\\x80\\xae");
  EXPECT_EQ(printable("\xed\xa0\x80\xc0\x80"), "\\xed\\xa0\\x80\\xc0\\x80");
}

TEST(NearestName, FindsTyposAndNothingFarOff) {
  const Words names{"prev_pid", "next_pid", "prev_comm", "fd"};
  EXPECT_EQ(nearest_name("prev_pdi", names), "prev_pid");
  EXPECT_EQ(nearest_name("comm", names), "prev_comm");
  EXPECT_EQ(nearest_name("df", names), "fd");
  EXPECT_EQ(nearest_name("bytes", names), std::nullopt);
}

class OptionsTest : public testing::Test {
 protected:
  OptionsTest() {
    options.flag("-g,--stacks", "", stacks);
    options.value("-e,--event", "SELECTOR", "", collect(order));
    options.value("--filter", "FILTER", "", collect(order));
    options.value("-d,--duration", "DURATION", "", store(duration, parse_duration));
  }
  auto parse(const Words& words) { return options.parse({.program = "demo"}, words); }

  Options options;
  bool stacks = false;
  Words order, command;
  Duration duration{};
  std::string file;
};

TEST_F(OptionsTest, ValuesArriveUnchangedInCommandLineOrder) {
  options.argument("FILE", "", store(file));
  parse({"-e", "a,b", "--filter=[x,y]", "-", "-gec", "-d", "2s", "--filter", "-1"});
  EXPECT_THAT(order, ElementsAre("a,b", "[x,y]", "c", "-1"));
  EXPECT_TRUE(stacks);
  EXPECT_EQ(duration, 2s);
  EXPECT_EQ(file, "-");
}

TEST_F(OptionsTest, ATrailingCommandKeepsItsOwnOptions) {
  options.trailing(command);
  parse({"-e", "a", "--", "ls", "-g", "--", "", "[a,b]", "--help"});
  EXPECT_THAT(command, ElementsAre("ls", "-g", "--", "", "[a,b]", "--help"));
  command.clear();
  parse({"ls", "-g"});
  EXPECT_THAT(command, ElementsAre("ls", "-g"));
  EXPECT_FALSE(stacks);
}

TEST_F(OptionsTest, MistakesAreNamed) {
  options.argument("FILE", "", store(file));
  EXPECT_THAT([&] { parse({"--duraton", "1s", "f"}); },
              ThrowsMessage<UsageError>(HasSubstr("mean '--duration'")));
  EXPECT_THAT([&] { parse({"-d", "soon", "f"}); },
              ThrowsMessage<UsageError>(HasSubstr("--duration: 'soon'")));
  EXPECT_THAT([&] { parse({}); }, ThrowsMessage<UsageError>(HasSubstr("FILE is required")));
  EXPECT_THAT([&] { parse({"a", "b"}); }, ThrowsMessage<UsageError>(HasSubstr("unexpected argument 'b'")));
}

TEST_F(OptionsTest, HelpNeedsNoOtherArgument) {
  options.argument("FILE", "", store(file));
  EXPECT_THAT(parse({"--help"}).value(), HasSubstr("--event SELECTOR"));
}

}  // namespace
}  // namespace kreel
