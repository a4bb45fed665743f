#include "format/recording/selectors/filter.h"

#include <gmock/gmock.h>

#include "format/recording/selectors/glob.h"
#include "format/recording/selectors/selector.h"
#include "support/event_formats.h"
#include "support/made_event.h"

namespace kreel::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto refuses_at(size_t place, const char* reason) {
  return ThrowsMessage<UsageError>(
      AllOf(HasSubstr(reason), EndsWith("\n  " + std::string(place, ' ') + "^")));
}

class FilterTest : public testing::Test {
 protected:
  FilterTest() {
    made_.number("pid", static_cast<uint64_t>(-2)).number("byte", 200).number("big", uint64_t{1} << 63);
    made_.number("call_site", MadeEvent::kKernelFunction + 8).number("why", MadeEvent::kKernelString);
    made_.text("name", "9lives").text("ip", "\x7f\0\0\x01"s).text("mask", "\x06\0\0\0\0\0\0\0"s);
  }

  bool matches(std::string_view text) { return Filter(text, made_.type()).matches(made_.event()); }

  // The place of the error is marked by a backquote.
  void expect_refusal(std::string marked, const char* reason) {
    const size_t place = marked.find('`');
    marked.erase(place, 1);
    EXPECT_THAT([&] { matches(marked); }, refuses_at(place, reason)) << marked;
  }

  MadeEvent made_{make_format({{"int pid", 4, true},
                               {"u8 byte", 1},
                               {"u64 big", 8},
                               {"char name[16]", 16},
                               {"__u8 ip[4]"},
                               {"unsigned long args[6]", 48},
                               {"unsigned long call_site", 8},
                               {"const char * why", 8},
                               {"const char * path", 8},
                               {"__data_loc cpumask_t mask"}},
                              R"("%s %s", REC->name, REC->why)")
                      .type};
};

TEST_F(FilterTest, AndBindsTighterThanOr) {
  EXPECT_TRUE(matches(" "));
  EXPECT_TRUE(matches("byte==200 || pid==0 && pid==1"));
  EXPECT_FALSE(matches("(byte==200 || pid==0) && pid==1"));
  EXPECT_TRUE(matches("!pid==0 && !!byte==200"));
  EXPECT_FALSE(matches("!(pid==0 || !(byte==1 && pid==-2))"));
}

TEST_F(FilterTest, NumbersTakeTheSignAndWidthOfTheField) {
  for (const char* text : {"pid < 0", "pid == 0xfffffffe", "pid >= -02", "byte == 0310", "byte == 0x1c8",
                           "byte > 256", "byte & 8", "big > 1", "ip == 0x0100007f"}) {
    EXPECT_TRUE(matches(text)) << text;
  }
  for (const char* text : {"pid > 0xffffffff", "byte & 0x107", "args == 0", "args != 0"}) {
    EXPECT_FALSE(matches(text)) << text;
  }
}

TEST_F(FilterTest, PatternsHaveTheKernelsSpecialCases) {
  for (const char* text : {"name == '9lives'", "name ~ \"*ves\"", "name ~ '?l[h-j]*'", "name ~ '!x*'",
                           "name != '*'", "name ~ '9lives'", "why ~ 'Start*'"}) {
    EXPECT_TRUE(matches(text)) << text;
  }
  for (const char* text : {"name ~ '9*'", "name ~ '!*iv*'", "name == '9live'"})
    EXPECT_FALSE(matches(text)) << text;
  made_.number("why", 1);
  EXPECT_FALSE(matches("why == 'x' || why != 'x'"));
}

TEST_F(FilterTest, TheKernelGetsPatternsInAFormThatItMatchesRightly) {
  EXPECT_EQ(filter_for_kernel("name ~ '*a' || comm ~ '!*b' || name ~ '*c*' || name == '*d'", made_.type()),
            "name ~ '**a' || comm ~ '!**b' || name ~ '**c*' || name == '*d'");
}

TEST_F(FilterTest, KnowsTheCpuTheTaskAndFunctions) {
  for (const char* text :
       {"CPU == 2 && common_cpu < 3", "comm == 'worker' && COMM ~ 'w*'", "cpu & CPUS{0,2-3}",
        "cpu == CPUS{2}", "mask == CPUS{1-2}", "mask & CPUS{2,700}", "mask != CPUS{1}",
        "call_site.function == vfs_read", "call_site.function == 0xffffffff81000101"}) {
    EXPECT_TRUE(matches(text)) << text;
  }
  for (const char* text :
       {"cpu & 2", "cpu == CPUS{2-3}", "mask & CPUS{0}", "call_site.function != vfs_read"}) {
    EXPECT_FALSE(matches(text)) << text;
  }
}

TEST_F(FilterTest, RefusalsPointAtThePlace) {
  expect_refusal("byte==1 && `pdi==1", "did you mean 'pid'?");
  expect_refusal("`zzzzz==1", "it has common_flags, ");
  expect_refusal("pid `= 1", "write ==");
  expect_refusal("pid `&& byte==1", "expected one of");
  expect_refusal("pid==1 `byte==1", "expected && or ||");
  expect_refusal("pid==1 &&`", "the name of a field");
  expect_refusal("`(pid==1", "never closed");
  expect_refusal("pid==1`)", "closes nothing");
  expect_refusal("name==`bash", "goes in quotes");
  expect_refusal("name==`'a", "never closed");
  expect_refusal("name `< 'a'", "==, != or ~");
  expect_refusal("pid==`'1'", "not text");
  expect_refusal("pid `~ 1", "only text");
  expect_refusal("byte==`-1", "unsigned");
  expect_refusal("pid==`08", "whole number");
  expect_refusal("pid==`0x8000000000000000", "whole number");
  expect_refusal("`pid.function==f", "not an address");
  expect_refusal("cpu & `CPUS{1", "list of CPUs");
  expect_refusal(std::string(64, '(') + "`" + std::string(100000, '('), "only 64 deep");
}

TEST_F(FilterTest, AUserStringCanBeFilteredOnlyWhenRecording) {
  EXPECT_NO_THROW(check_selector(parse_selector("test:sample/path.ustring ~ 'a*'/")[0], made_.type()));
  expect_refusal("`path.ustring ~ 'a*'", "give this filter when recording");
}

TEST_F(FilterTest, ASelectorIsCheckedAgainstTheFieldsOfItsEvent) {
  const auto check = [&](const char* text) {
    return [=, this] { check_selector(parse_selector(text).back(), made_.type()); };
  };
  EXPECT_NO_THROW(check("a:b/pid>0/key=cpu+name+tid/ptr=args/size=big/")());
  EXPECT_THAT(check("x:y,a:b/pid>0&&bite==1/"), refuses_at(15, "did you mean 'byte'?"));
  EXPECT_THAT(check("a:b//key=pid+nmae/"), refuses_at(13, "did you mean 'name'?"));
  EXPECT_THAT(check("a:b//size=name/"), refuses_at(10, "needs a number"));
}

TEST(Glob, HasClassesQuotingAndLiteralOpenBrackets) {
  EXPECT_TRUE(glob_matches("a*b*c", "abxbxc"));
  EXPECT_FALSE(glob_matches("a*b*c", "abxbxcx"));
  EXPECT_TRUE(glob_matches("[]a-c][!x-][a-]", "]y-"));
  EXPECT_FALSE(glob_matches("[!a-c]", "b"));
  EXPECT_TRUE(glob_matches("\\*[a", "*[a"));
  EXPECT_FALSE(glob_matches("\\*", "a"));
  EXPECT_FALSE(glob_matches("?", ""));
  EXPECT_FALSE(glob_matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

}  // namespace
}  // namespace kreel::test
