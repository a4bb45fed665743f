#include "format/system/events/event_format.h"

#include <gmock/gmock.h>

#include <random>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/system/events/c_types.h"
#include "support/event_formats.h"
#include "support/old_kernels.h"
#include "support/paths.h"

namespace kreel::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Field last_field(const DeclaredField& field, std::string_view print_format = "\"\"") {
  return make_format({field}, print_format).type.fields.back();
}

struct Decoded {
  Decoded(const EventFormat& format, std::string record)
      : type(format.type),
        raw(record.begin(), record.end()),
        values(type.slot_count),
        strings(type.slot_count) {
    RecordDecoder(format).decode(raw, values.data(), strings.data());
  }
  int64_t number(std::string_view name, uint32_t index = 0) const {
    return static_cast<int64_t>(values[type.find_field(name)->slot + index]);
  }
  std::string_view text(std::string_view name) const {
    return Record{values.data(), strings.data()}.text(*type.find_text(name));
  }

  EventType type;
  Bytes raw;
  std::vector<uint64_t> values;
  std::vector<std::string_view> strings;
};

const std::string kCommon = "\x07\0\x25\x03\xfe\xff\xff\xff"s;

TEST(EventFormat, KeepsTheCommonFieldsExceptTheType) {
  const EventFormat format = make_format({{"pid_t pid", 4, true}}, R"("pid=%d", REC->pid)");
  EXPECT_EQ(format.kernel_id, 7);
  EXPECT_EQ(format.type.name, "test:sample");
  EXPECT_EQ(format.type.print_format, R"("pid=%d", REC->pid)");
  EXPECT_THAT(format.type.field_names(),
              ElementsAre("common_flags", "common_preempt_count", "common_pid", "pid"));
  EXPECT_EQ(format.type.fields.back().c_type, "pid_t");
  EXPECT_EQ(format.places.back().offset, 8);
}

TEST(EventFormat, OnlyCharactersPrintedAsTextAreStrings) {
  const auto kind = [](const DeclaredField& field, std::string_view print) {
    return last_field(field, print).kind;
  };
  EXPECT_EQ(kind({"char a[16]", 16}, R"("%d %s", 1, REC->a)"), FieldKind::string);
  EXPECT_EQ(kind({"char a[TASK_COMM_LEN]", 16}, R"("%*s", 3, REC->a[0] ? REC->a : "-")"), FieldKind::string);
  EXPECT_EQ(kind({"__data_loc char[] a"}, R"("%s", __get_str(a))"), FieldKind::string);
  EXPECT_EQ(kind({"__rel_loc char[] a"}, R"("%s", __get_rel_str(a))"), FieldKind::string);
  EXPECT_EQ(kind({"char a[]", 0}, R"("%s", REC->a)"), FieldKind::string);

  EXPECT_EQ(kind({"__u8 a[4]"}, R"("%pI4", REC->a)"), FieldKind::bytes);
  EXPECT_EQ(kind({"char a[6]", 6}, R"("%pM", REC->a)"), FieldKind::bytes);
  EXPECT_EQ(kind({"char a[6]", 6}, R"("%s", __print_hex(REC->a, 6))"), FieldKind::bytes);
  EXPECT_EQ(kind({"char a[6]", 6}, R"("%s %d", REC->a, REC->a[5])"), FieldKind::bytes);
  EXPECT_EQ(kind({"char a[6]", 6}, R"("nothing")"), FieldKind::bytes);
  EXPECT_EQ(kind({"__data_loc char[] a"}, R"("%s", __print_dynamic_array(a, 1))"), FieldKind::bytes);
  EXPECT_EQ(kind({"__data_loc char[][2] a", 8}, R"("%s", __get_str(a[0]))"), FieldKind::bytes);
  EXPECT_EQ(kind({"struct timespec a", 16}, R"("")"), FieldKind::bytes);
}

TEST(EventFormat, ArraysOfWiderIntegersTakeOneSlotEach) {
  const Field args = last_field({"unsigned long args[6]", 48});
  EXPECT_EQ(args.kind, FieldKind::integers);
  EXPECT_EQ(args.slot_count, 6);
  EXPECT_EQ(args.c_type, "unsigned long[6]");
  EXPECT_EQ(last_field({"u64 fetched[]", 512}).slot_count, 64);
  EXPECT_EQ(last_field({"u16 a[sizeof(struct x) / (2 + 2)]", 10}).slot_count, 5);
  EXPECT_EQ(last_field({"u32 a[4000]", 16000}).kind, FieldKind::bytes);
  EXPECT_EQ(last_field({"__data_loc u64[] a"}).element_size, 8);
  EXPECT_LT(make_format(std::vector<DeclaredField>(100, {"u16 a[100]", 200})).type.slot_count,
            limits::kSlotsPerType);
}

TEST(EventFormat, KnowsWhichIntegersPointAtSymbolsOrStrings) {
  const auto pointee = [](const std::string& declaration, std::string_view print) {
    return last_field({declaration, 8}, print).pointee;
  };
  EXPECT_EQ(pointee("void * f", R"("%ps", REC->f)"), Pointee::symbol);
  EXPECT_EQ(pointee("unsigned long f", R"("%% %pS", (void *)(REC->f))"), Pointee::symbol);
  EXPECT_EQ(pointee("unsigned long call_site", R"("%lx", REC->call_site)"), Pointee::symbol);
  EXPECT_EQ(pointee("unsigned long __probe_ip", R"x("(%lx)", REC->__probe_ip)x"), Pointee::symbol);
  EXPECT_EQ(pointee("const char * s", R"("%s", REC->s)"), Pointee::string);
  EXPECT_EQ(pointee("const char __attribute__((user)) * s", R"("%lx", REC->s)"), Pointee::none);
  EXPECT_EQ(pointee("void * f", R"("%p", REC->f)"), Pointee::none);
  EXPECT_EQ(pointee("long f", R"("%pS", (void *)(_stext + REC->f))"), Pointee::none);
}

TEST(EventFormat, APrintFormatThatDividesByZeroDoesNoHarm) {
  EXPECT_EQ(last_field({"int a"}, R"("%s", __print_symbolic(REC->a, {1 / 0, "x"}))").name, "a");
}

TEST(EventFormat, SaysWhatIsWrongWithBrokenText) {
  const auto refused = [](const std::string& text, const char* reason) {
    EXPECT_THAT([&] { parse_event_format("test", text); }, ThrowsMessage<Error>(HasSubstr(reason)));
  };
  refused("", "no usable name");
  refused("name: a\nformat:\n", "no ID");
  refused("name: a\nID: 1\nformat:\n", "no fields");
  refused(format_text({{"lonely"}}), "a type and a name");
  refused(format_text({{"int a", 70000}}), "below 65536");
  refused(format_text({{"int \x1b[2J"}}), "not plain text in 'field:int \\x1b");
  refused(format_text(std::vector<DeclaredField>(300, {"int a"})), "over 256 fields");
}

TEST(EventFormat, DamagedTextIsRefusedOrDecodesWithinTheRecord) {
  const std::string whole = format_text(
      {{"char a[4]"}, {"__data_loc char[] b"}, {"u16 c[2]"}, {"long d", 8, true}, {"char e[]", 0}},
      R"("%s %s %*d", REC->a, __get_str(b), 3, REC->c[1])");
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 3, 1, "[]();:\"\\ *09_a\n"[random() % 15]);
    try {
      const Decoded decoded(parse_event_format("test", text), std::string(random() % 40, '\x05'));
      for (const std::string_view bytes : decoded.strings) EXPECT_LE(bytes.size(), decoded.raw.size());
      ++accepted;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("cannot read the format"));
    }
  }
  EXPECT_GT(accepted, 300);
  EXPECT_LT(accepted, 2700);
}

TEST(EventFormat, ReadsEveryFormatOfTheRunningKernel) {
  const std::vector<EventFormat> formats = kernel_formats();
  if (formats.empty()) GTEST_SKIP() << "tracefs is not mounted or not readable";
  for (const EventFormat& format : formats) {
    EXPECT_NE(format.type.find_integer("common_pid"), nullptr) << format.type.name;
    EXPECT_EQ(infer_long_size(format.type), sizeof(long)) << format.type.name;
    if (const Field* comm = format.type.find_text("prev_comm")) EXPECT_EQ(comm->kind, FieldKind::string);
  }
}

TEST(EventFormat, ReadsTheLayoutsOfOldKernels) {
  for (const OldKernel& kernel : old_kernels()) {
    SCOPED_TRACE(kernel.name);
    const EventType& kmalloc = kernel.type("kmem:kmalloc");
    EXPECT_EQ(infer_long_size(kmalloc), kernel.long_size);
    EXPECT_EQ(kmalloc.find_integer("call_site")->pointee, Pointee::symbol);
    EXPECT_EQ(kernel.type("sched:sched_switch").find_field("next_comm")->kind, FieldKind::string);
  }
}

TEST(RecordDecoder, ExtendsIntegersByTheirSign) {
  const Decoded decoded(make_format({{"s8 a", 1, true}, {"u16 b", 2}, {"short c[2]", 4, true}, {"u64 d", 8}}),
                        kCommon + "\xff\xff\xff\xfe\xff\x01\0\x01\0\0\0\0\0\0\x80"s);
  EXPECT_EQ(decoded.number("common_flags"), 0x25);
  EXPECT_EQ(decoded.number("common_preempt_count"), 3);
  EXPECT_EQ(decoded.number("common_pid"), -2);
  EXPECT_EQ(decoded.number("a"), -1);
  EXPECT_EQ(decoded.number("b"), 0xffff);
  EXPECT_EQ(decoded.number("c", 0), -2);
  EXPECT_EQ(decoded.number("c", 1), 1);
  EXPECT_EQ(decoded.number("d"), INT64_MIN + 1);
}

TEST(RecordDecoder, CutsStringsAtTheirEndAndKeepsBytesWhole) {
  const Decoded decoded(
      make_format(
          {{"char a[4]"}, {"__u8 ip[4]"}, {"__data_loc char[] d"}, {"__rel_loc char[] r"}, {"u8 t[]", 0}},
          R"("%s %pI4 %s %s", REC->a, REC->ip, __get_str(d), __get_rel_str(r))"),
      kCommon + "hi\0x\x7f\0\0\x01\x18\0\x03\0\x03\0\x02\0no\0z\0"s);
  EXPECT_EQ(decoded.text("a"), "hi");
  EXPECT_EQ(decoded.text("ip"), "\x7f\0\0\x01"s);
  EXPECT_EQ(decoded.text("d"), "no");
  EXPECT_EQ(decoded.text("r"), "z");
  EXPECT_EQ(decoded.text("t"), "no\0z\0"s);
}

TEST(RecordDecoder, WhatLiesOutsideAShortRecordIsZeroOrEmpty) {
  const Decoded decoded(make_format({{"__data_loc u8[] d"}, {"int a"}, {"u8 b[4]"}}),
                        kCommon + "\xf0\xff\xff\xff\x01\x01"s);
  EXPECT_EQ(decoded.number("common_pid"), -2);
  EXPECT_EQ(decoded.number("a"), 0);
  EXPECT_EQ(decoded.text("b"), "");
  EXPECT_EQ(decoded.text("d"), "");
}

}  // namespace
}  // namespace kreel::test
