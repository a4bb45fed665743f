#include "format/recording/selectors/selector.h"

#include <gmock/gmock.h>

#include <random>

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

EventSelector one(std::string_view text) {
  const std::vector<EventSelector> events = parse_selector(text);
  EXPECT_EQ(events.size(), 1) << text;
  return events.at(0);
}

auto meaning(const EventSelector& event) {
  return std::tuple(event.kind, event.name, event.modifiers, event.binary, event.fetch_arguments,
                    event.filter, event.attributes);
}

// The place of the error is marked in `marked` by a backquote.
void expect_refusal(std::string marked, const char* reason) {
  const size_t place = marked.find('`');
  marked.erase(place, 1);
  EXPECT_THAT([&] { parse_selector(marked); },
              testing::ThrowsMessage<UsageError>(
                  testing::AllOf(HasSubstr(reason), EndsWith("\n  " + std::string(place, ' ') + "^"))))
      << marked;
}

TEST(Selector, SplitsEventsFiltersAndAttributes) {
  const auto events =
      parse_selector(R"(a:b/x==1 && (s~"*/,=")/stack/key=x+y/alias="p/q"/,c:*,cpu-clock//freq=99/)");
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(events[0].filter, R"(x==1 && (s~"*/,="))");
  EXPECT_EQ(events[0].filter_position, 4);
  EXPECT_TRUE(events[0].attributes.has("stack"));
  EXPECT_EQ(events[0].attributes.get("key"), "x+y");
  EXPECT_EQ(events[0].attributes.get("alias"), "p/q");
  EXPECT_TRUE(events[1].matches("c:anything"));
  EXPECT_FALSE(events[1].matches("cc:anything"));
  EXPECT_EQ(events[2].kind, SelectorKind::counter);
  EXPECT_EQ(events[2].attributes.get("freq"), "99");
}

TEST(Selector, TellsKindsOfEventApart) {
  EXPECT_EQ(one("r01c2").kind, SelectorKind::counter);
  EXPECT_EQ(one("cpu-clock:u").name, "cpu-clock");
  EXPECT_EQ(one("cycles:kpp").modifiers, "kpp");
  EXPECT_EQ(one("msr:tsc").kind, SelectorKind::tracepoint);
  EXPECT_EQ(one("probe:up").kind, SelectorKind::tracepoint);
  EXPECT_EQ(one("mem:0x1000:rw").kind, SelectorKind::breakpoint);
  EXPECT_EQ(one("kprobe:up").kind, SelectorKind::kprobe);
  EXPECT_EQ(one("kprobe:ext4:ext4_sync_fs+0x10").name, "kprobe:ext4:ext4_sync_fs+0x10");
  EXPECT_EQ(one("kretprobe:pcpu_alloc(ptr=$retval)//stack/").kind, SelectorKind::kretprobe);
}

TEST(Selector, ProbesTakeAFileAndFetchArguments) {
  EXPECT_THAT(one("kprobe:f(a=+8(+0(%di)):u64[64], b=%si c=\\\"x y\":string,d=%dx:b4@2/32)").fetch_arguments,
              ElementsAre("a=+8(+0(%di)):u64[64]", "b=%si", "c=\\\"x y\":string", "d=%dx:b4@2/32"));
  const EventSelector quoted = one(R"(uprobe:malloc@"/my lib/libc.so.6"(size=%di)/size>8/)");
  EXPECT_EQ(quoted.name, "uprobe:malloc");
  EXPECT_EQ(quoted.binary, "/my lib/libc.so.6");
  EXPECT_EQ(quoted.filter, "size>8");
  EXPECT_EQ(one("uretprobe:malloc@/lib/libc.so.6(p=$retval)").binary, "/lib/libc.so.6");
  EXPECT_EQ(one("uprobe:main@./a.out//stack/").binary, "./a.out");
}

TEST(Selector, ForgivesSpacesAndAMissingFinalSlash) {
  const auto events = parse_selector(" a:b/ x==1 , c:d// stack , e:f/cpu & CPUS{1,2}");
  ASSERT_EQ(events.size(), 3);
  EXPECT_EQ(to_string(events[0]), "a:b/x==1/");
  EXPECT_EQ(to_string(events[1]), "c:d//stack/");
  EXPECT_EQ(events[2].filter, "cpu & CPUS{1,2}");
}

TEST(Selector, EveryKindOfSpaceIsSkippedAlike) {
  for (const std::string space : {" ", "\t", "\r\n", "\f", "\v"}) {
    const auto events = parse_selector("kprobe:f" + space + "(" + space + "a=%di" + space + "b=%si)/" +
                                       space + "a>1/" + space + "stack/");
    EXPECT_EQ(to_string(events.at(0)), "kprobe:f(a=%di,b=%si)/a>1/stack/");
  }
}

TEST(Selector, RepeatedColumnsAddUp) {
  EXPECT_EQ(one("a:b//top-add=x/top-add=y/").attributes.get("top-add"), "x+y");
}

TEST(Selector, ErrorsPointAtThePlaceAndOfferAFix) {
  expect_refusal("`", "expected an event");
  expect_refusal("a:b,`", "expected an event");
  expect_refusal("sched:`", "expected a name");
  expect_refusal("a:b `c:d", "expected ','");
  expect_refusal("sched`/sched_switch", "write sched:sched_switch");
  expect_refusal("a:b/`stack/", "write a:b//stack/");
  expect_refusal("a:b//`stak/", "did you mean 'stack'");
  expect_refusal("a:b//`x==1/", "a filter goes after the first");
  expect_refusal("a:b/x==1/`c:d", "put ','");
  expect_refusal("a:b//`max-stack=0/", "max-stack=32");
  expect_refusal("a:b//`stack=1/", "is written stack");
  expect_refusal("a:b//`role=both/", "role=alloc or role=free");
  expect_refusal("a:b//ptr=a/`ptr=b/", "twice");
  expect_refusal("cpu-clock//freq=1/`period=1/", "not both");
  expect_refusal("a:b/s==`\"x/", "never closed");
  expect_refusal("a:b/`(x==1/", "never closed");
  expect_refusal("a:b/x==1`)/", "closes nothing");
  expect_refusal("a:b/s==`\u201cx\u201d/", "typographic quote");
  expect_refusal("a:b`(x==1)", "only probes");
  expect_refusal("kprobe:vfs_`[rw]", "one function");
  expect_refusal("kprobe:f`(a=%di", "never closed");
  expect_refusal("uprobe:malloc@`/lib/c.so/size>1/", "put it in quotes");
  expect_refusal("mem:`jiffies", "expected an address");
  expect_refusal("mem:0x10:`q", "r, w, rw or x");
}

TEST(Selector, AnUnknownEventGetsTheNearestName) {
  const std::vector<std::string> known = {"kmem:kfree", "sched:sched_stat", "sched:sched_switch",
                                          "cpu-clock"};
  const auto message = [&](std::string_view text) {
    return std::string(unknown_event(one(text), known).what());
  };
  for (const char* text :
       {"sched:sched_swich", "sched_switch", "sched_swich", "shed:sched_switch", "sched:switch"}) {
    EXPECT_THAT(message(text), HasSubstr("did you mean 'sched:sched_switch'?"));
  }
  EXPECT_THAT(message("sched"), HasSubstr("did you mean 'sched:*'?"));
  EXPECT_THAT(message("cpu_clock"), HasSubstr("did you mean 'cpu-clock'?"));
  EXPECT_EQ(message(" zfs:*"), "no event matches 'zfs:*'\n   zfs:*\n   ^");
}

TEST(Selector, WhateverParsesIsWrittenBackWithTheSameMeaning) {
  const std::vector<std::string> parts = {"a:b",   "kprobe:f", "uprobe:f@", "cycles:u",    "/",     "/",
                                          "//",    ",",        "(",         ")",           "\"",    "'",
                                          " ",     "x==1",     "alias=",    "//alias=",    "stack", "\"p/q\"",
                                          "a=%di", "{",        "}",         "\xe2\x80\x9c"};
  std::mt19937 random(2);
  int parsed = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = parts[random() % 4];
    for (size_t n = random() % 6; n > 0; --n) text += parts[random() % parts.size()];
    std::vector<EventSelector> events;
    try {
      events = parse_selector(text);
    } catch (const UsageError&) {
      continue;
    }
    ++parsed;
    for (const EventSelector& event : events)
      ASSERT_EQ(meaning(one(to_string(event))), meaning(event)) << text;
  }
  EXPECT_GT(parsed, 2000);
}

}  // namespace
}  // namespace kreel::test
