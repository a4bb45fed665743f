#include "analyzer/replay/event_text/print_format.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "analyzer/replay/event_text/field_label.h"
#include "format/base/printable.h"
#include "support/event_formats.h"
#include "support/made_event.h"
#include "support/old_kernels.h"
#include "support/paths.h"

namespace kreel::test {

using namespace analyzer;

namespace {

using namespace std::string_literals;
using testing::EndsWith;

std::string printed(const MadeEvent& made) {
  std::string out;
  PrintFormat(made.type()).append(out, made.event());
  return out;
}

EventType sample_type(std::string print_format) {
  EventType type = make_format({{"int n", 4, true},
                                {"unsigned long big", 8},
                                {"char comm[16]", 16},
                                {"u8 raw[28]", 28},
                                {"u32 words[3]", 12},
                                {"void * fn", 8}},
                               R"("%s %pS", REC->comm, REC->fn)")
                       .type;
  type.print_format = std::move(print_format);
  return type;
}

std::string print(std::string print_format, std::string raw = "\x01\0\xfe"s) {
  MadeEvent made(sample_type(std::move(print_format)));
  made.number("n", static_cast<uint64_t>(-5)).number("big", 0x100000013).text("comm", "bash");
  made.text("raw", std::move(raw)).number("words", 7, 1).number("fn", MadeEvent::kKernelFunction + 0x10);
  return printed(made);
}

TEST(PrintFormat, ConvertsAsTheKernelsPrintfDoes) {
  EXPECT_EQ(print(R"("%d %u %lx %x %hhu 100%%", REC->n, REC->n, REC->big, REC->big, REC->n)"),
            "-5 4294967291 100000013 13 251 100%");
  EXPECT_EQ(print(R"("[%5d|%-5d|%05d|%+d|%.3d|%#x|%#o|%#06X|%08x]", -5, -5, -5, 5, 5, 0, 8, 171, 1)"),
            "[   -5|-5   |-0005|+5|005|0x0|010|0X00AB|00000001]");
  EXPECT_EQ(
      print(
          R"("[%6s|%-6s|%.2s|%*s|%.*s|%c%c]" "\n", REC->comm, REC->comm, REC->comm, REC->n, "a", 1, "xy", 'q', 0)"),
      "[  bash|bash  |ba|a    |x|q]");
  EXPECT_EQ(print(R"("%p %Ld", (void *)REC->big, -9223372036854775807LL - 1)"),
            "0000000100000013 -9223372036854775808");
}

// The compiler that builds this test says what each expression is worth.
#define EXPECT_AS_IN_C(expression) \
  EXPECT_EQ(print("\"%lld\", (long long)(" #expression ")"), std::to_string(int64_t{0} + (expression) + 0LL))

TEST(PrintFormat, ExpressionsFollowTheRulesOfC) {
  const struct {
    int n = -5;
    long big = 0x100000013;
    uint32_t words[3] = {0, 7, 0};
  } record, *REC = &record;
  EXPECT_AS_IN_C(1 + 2 * 3 - 4 / 2 << 1 | 64 ^ 3 & 2);
  EXPECT_AS_IN_C(REC->n / 2 + REC->n % 2 + (REC->n >> 1));
  EXPECT_AS_IN_C(REC->n / 2U);
  EXPECT_AS_IN_C((REC->n < 1) + 2 * (REC->n < 1U) + 4 * (REC->n < 0xffffffff) + 8 * (REC->n < 4294967295));
  EXPECT_AS_IN_C(~REC->words[1] + !REC->n + -REC->words[REC->n + 6]);
  EXPECT_AS_IN_C((REC)->big >> 32 ? REC->n && 0 ? 1 : 2 : 3);
  EXPECT_AS_IN_C(REC->n ? REC->n : 0U);
  EXPECT_AS_IN_C(REC->n ?: 9);
  EXPECT_AS_IN_C((int)(sizeof(uint64_t) + sizeof(REC->words) + sizeof(REC->n)));
}

TEST(PrintFormat, CastsCutAndExtend) {
  EXPECT_EQ(
      print(
          R"("%d %d %ld %d %d", (u8)REC->n, (signed char)251, (long)(unsigned)REC->n, (bool)REC->big, (odd_t)4)"),
      "251 -5 4294967291 1 4");
  EXPECT_EQ(print(R"("%x %x %x", *(u16 *)(REC->raw + 1), ((u8 *)REC->words)[4], __fswab16(0x1234))"),
            "fe00 7 3412");
  EXPECT_EQ(print(R"("%d", ({ int x = (REC->n); int y = (128); ((x) < (y) ? (x) : (y)); }))"), "-5");
}

TEST(PrintFormat, ReachesCommonFieldsAndOldTimesThroughTheirMembers) {
  EXPECT_EQ(print(R"("%d %llu", REC->ent.pid, ((ktime_t) { .tv64 = REC->big }).tv64)"), "0 4294967315");
}

TEST(PrintFormat, NamesFlagsAndValues) {
  EXPECT_EQ(print(R"("%s", __print_flags(REC->big, "|", {3, "BOTH"}, {1, "ONE"}, {(1UL << 32), "HIGH"}))"),
            "BOTH|HIGH|0x10");
  EXPECT_EQ(
      print(
          R"("%s %s", __print_symbolic(REC->n, {-5, "EIO"}), __print_symbolic(2, {1, "A"}, {-1, 0}, {2, "B"}))"),
      "EIO 0x2");
  EXPECT_EQ(print(R"("%s", __print_symbolic(3, {NEW_ENUM, "?"}, {NET_RX_SOFTIRQ, "NET_RX"}))"), "NET_RX");
}

TEST(PrintFormat, ShowsArrays) {
  EXPECT_EQ(print(R"("%s/%s/%*phC", __print_hex(REC->raw, 99), __print_hex_str(REC->raw, 2), 2, REC->raw)"),
            "01 00 fe/0100/01:00");
  EXPECT_EQ(print(R"("%s %s", __print_array(REC->words, 3, 4), __print_dynamic_array(raw, 1))"),
            "{0x0,0x7,0x0} {0x1,0x0,0xfe}");
  EXPECT_EQ(print(R"("%s %*pbl", __get_cpumask(raw), 64, REC->raw)", "\x8f\x01\0\0\x02\0\0\0"s),
            "00000002,0000018f 0-3,7-8,33");
}

TEST(PrintFormat, ShowsNetworkAddressesAndUuids) {
  const std::string counting = "\0\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"s;
  EXPECT_EQ(print(R"("%pI4 %pi4 %pM %pI4", REC->raw, REC->raw, REC->raw, &REC->n)", counting),
            "0.1.2.3 000.001.002.003 00:01:02:03:04:05 251.255.255.255");
  EXPECT_EQ(print(R"("%pU %pUL", REC->raw, REC->raw)", counting),
            "00010203-0405-0607-0809-0a0b0c0d0e0f 03020100-0504-0706-0809-0A0B0C0D0E0F");
  const auto ip6 = [](const std::string& raw) { return print(R"("%pI6c", REC->raw)", raw); };
  EXPECT_EQ(ip6(counting), "1:203:405:607:809:a0b:c0d:e0f");
  EXPECT_EQ(ip6(std::string(16, 0)), "::");
  EXPECT_EQ(ip6("\xfe\x80"s + std::string(13, 0) + "\x01"), "fe80::1");
  EXPECT_EQ(ip6("\0\x01\0\0\0\x02\0\0\0\0\0\x03\0\0\0\0"s), "1:0:2::3:0:0");
  EXPECT_EQ(ip6(std::string(10, 0) + "\xff\xff\x7f\0\0\x01"s), "::ffff:127.0.0.1");
  EXPECT_EQ(print(R"("%pISpc", REC->raw)", "\x02\0\x1f\x90\x0a\0\0\x01"s), "10.0.0.1:8080");
  EXPECT_EQ(print(R"("%pISpc", REC->raw)", "\x0a\0\0\x16"s + std::string(19, 0) + "\x01"), "[::1]:22");
}

TEST(PrintFormat, ResolvesSymbolsAndStringsFromTheTrace) {
  EXPECT_EQ(print(R"("%pS %ps %pB %pS", REC->fn, REC->fn, REC->fn + 0x30, REC->fn + 0x30)"),
            "vfs_read+0x10/0x40 vfs_read vfs_read+0x40/0x40 0xffffffff81000140");
  EXPECT_EQ(print(fmt::format(R"("%pS, %s, %s, %s", {}UL, {}UL, 0, 16)", MadeEvent::kModuleFunction,
                              MadeEvent::kKernelString)),
            "ext4_sync+0x0/0x40 [ext4], Start context switch, (null), 0x10");
  MadeEvent probe(make_format({{"unsigned long __probe_ip", 8}}, R"x("(%lx)", REC->__probe_ip)x").type);
  EXPECT_EQ(printed(probe.number("__probe_ip", MadeEvent::kKernelFunction)), "(vfs_read+0x0/0x40)");
}

TEST(PrintFormat, LongIsAsWideAsOnTheRecordedMachine) {
  MadeEvent made(make_format({{"unsigned long a", 4}}, R"("%ld %p %lx", REC->a, REC->a, ~0UL)").type);
  EXPECT_EQ(printed(made.number("a", 0xfffffffe)), "-2 fffffffe ffffffff");
}

TEST(PrintFormat, AnArgumentThatOnlyTheKernelKnowsCostsOnlyItself) {
  EXPECT_EQ(print(R"("page=%p pfn=%lu", ((struct page *)vmemmap_base) + REC->big, REC->big)"),
            "page=? pfn=4294967315");
  EXPECT_EQ(print(R"("%p %s", ((struct page *)0xea00) + REC->n, REC->comm)"), "? bash n=-5");
  EXPECT_EQ(print(R"("%s took %u ms\n", REC->comm, jiffies_to_msecs(REC->n))"), "bash took ? ms n=-5");
}

TEST(PrintFormat, WithoutAUsableFormatFieldsAreListed) {
  for (const char* format : {"", "42", R"("%s", mystery(p))"}) {
    EXPECT_EQ(print(format),
              "n=-5 big=4294967315 comm=bash raw=0100fe words={0x0,0x7,0x0} fn=vfs_read+0x10/0x40");
  }
}

TEST(PrintFormat, OutputIsOneSafeLineOfBoundedLength) {
  EXPECT_EQ(print(R"("a\tb %s", REC->raw)", "\x1b[2J\n\x7f\xff"), R"(a\tb \x1b[2J\n\x7f\xff)");
  const std::string wide = print(R"("%*d", 2000000000, 1)");
  EXPECT_LT(wide.size(), 17000);
  EXPECT_THAT(wide, EndsWith("..."));
}

TEST(PrintFormat, SurvivesArithmeticTrapsAndDeepNesting) {
  EXPECT_EQ(
      print(
          R"("%d %d %lld %d", 1 / 0, REC->n % (REC->n + 5), (-9223372036854775807LL - 1) / -1, REC->raw[-1])"),
      "0 0 -9223372036854775808 0");
  for (const char* unit : {"(", "-", "1?", "REC->n+", "f(", "({", "REC->raw[", "(int)", "REC->n?0:"}) {
    std::string format = R"("%s %d", REC->comm, )";
    for (int i = 0; i < 10000; ++i) format += unit;
    EXPECT_THAT(print(format + "1"), testing::StartsWith("bash ?")) << unit;
  }
}

TEST(PrintFormat, AnyTextGivesPrintableOutput) {
  const std::vector<std::string> conversions = {"%s",   "%d",   "%*.*s", "%pS", "%pISpc",
                                                "%*pb", "%*ph", "%c",    "%",   "%pI"};
  const std::vector<std::string> parts = {"REC->n",
                                          "REC->raw",
                                          "REC->words",
                                          "REC->comm",
                                          "0",
                                          "-1",
                                          "\"x\"",
                                          "(",
                                          ")",
                                          "[",
                                          "]",
                                          "{",
                                          "}",
                                          ",",
                                          ",",
                                          "?",
                                          ":",
                                          "/",
                                          "<<",
                                          "&",
                                          "*",
                                          "+",
                                          "(u64 *)",
                                          "sizeof(",
                                          "__print_flags(",
                                          "__print_array(",
                                          "__print_hex(",
                                          "__get_str(raw)",
                                          "__get_cpumask(n)",
                                          "({ int a = ",
                                          ";",
                                          "a",
                                          "'"};
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string format = "\"" + conversions[random() % conversions.size()] + "\", ";
    for (size_t n = random() % 9; n > 0; --n) format += parts[random() % parts.size()] + " ";
    const std::string text = print(format);
    ASSERT_EQ(printable(text), text) << format;
  }
}

TEST(PrintFormat, CompilesNearlyAllFormatsOfTheRunningKernel) {
  const std::vector<EventFormat> formats = kernel_formats();
  if (formats.empty()) GTEST_SKIP() << "tracefs is not mounted or not readable";
  std::map<PrintFormat::Fidelity, size_t> counts;
  std::string others;
  for (const EventFormat& format : formats) {
    const auto fidelity = PrintFormat(format.type).fidelity();
    ++counts[fidelity];
    const std::string text = printed(MadeEvent(format.type));
    if (fidelity != PrintFormat::Fidelity::whole) others += format.type.name + ": " + text + "\n";
  }
  const size_t whole = counts[PrintFormat::Fidelity::whole];
  fmt::print("{} formats: {} whole, {} in part, {} as fields\n", formats.size(), whole,
             counts[PrintFormat::Fidelity::partial], counts[PrintFormat::Fidelity::fields_only]);
  EXPECT_GT(whole, formats.size() * 95 / 100) << others;
}

TEST(FieldLabel, JoinsTheWordsThatOneFieldIsPrintedAs) {
  const EventType type = sample_type(
      R"("n=%d is %s%s, %s", REC->n, __print_flags(REC->n & 3, "|", {1, "S"}, {2, "D"}), REC->n & 4 ? "+" : "", REC->comm)");
  EXPECT_EQ(FieldLabel(type, "n").of(7), "S|D+");
  EXPECT_FALSE(FieldLabel(type, "big").exists());
  EXPECT_EQ(FieldLabel(type, "absent").of(1), "");
}

TEST(FieldLabel, ReadsTaskStatesAndSoftirqsOfOldKernels) {
  for (const OldKernel& kernel : old_kernels()) {
    SCOPED_TRACE(kernel.name);
    const FieldLabel state(kernel.type("sched:sched_switch"), "prev_state");
    EXPECT_EQ(state.of(0), "R");
    EXPECT_EQ(state.of(2), "D");
    EXPECT_EQ(state.of(kernel.preempted), "R+");
    EXPECT_EQ(FieldLabel(kernel.type("irq:softirq_entry"), "vec").of(3), "NET_RX");
    for (const EventFormat& format : kernel.formats)
      EXPECT_EQ(PrintFormat(format.type).fidelity(), PrintFormat::Fidelity::whole) << format.type.name;
  }
}

TEST(FieldLabel, ReadsExitReasonsOfTheRunningKernel) {
  const std::vector<EventFormat> formats = kernel_formats("kvm/kvm_exit");
  if (formats.empty() || formats[0].type.find_integer("isa") == nullptr) GTEST_SKIP() << "no x86 KVM events";
  MadeEvent exit(formats[0].type);
  const FieldLabel reason(exit.type(), "exit_reason");
  EXPECT_EQ(reason.of(exit.number("isa", 1).number("exit_reason", 12).event().record), "HLT");
  EXPECT_EQ(reason.of(exit.number("isa", 2).number("exit_reason", 0x78).event().record), "hlt");
}

}  // namespace
}  // namespace kreel::test
