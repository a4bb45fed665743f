// Built traces, and requests that are refused before anything is loaded. Programs run in the guest only.
#include <gmock/gmock.h>

#include "format/recording/selectors/bpf_filter.h"
#include "format/system/bpf/map_note.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

std::string encode(const BpfLayout& layout, const std::vector<BpfCell>& cells) {
  Bytes data;
  append_layout(data, layout);
  for (const BpfCell& cell : cells) append_cell(data, cell);
  return std::string(as_text(data));
}

// Keys and values in turn.
std::string counts(const std::vector<uint64_t>& numbers) {
  return encode({{BpfField{}}, {BpfField{}}}, {numbers.begin(), numbers.end()});
}

class Maps : public testing::Test {
 protected:
  Maps() { trace_.declare(make_map_note_type()); }

  void add(Duration time, const std::string& name, const std::string& data, bool is_cut_short = false) {
    trace_.at(time).add("kreel:bpf_map",
                        {{"name", name}, {"kind", "hash"}, {"data", data}, {"cut_short", is_cut_short}});
  }

  static Json column(const Json& rows, const char* key) {
    Json values = Json::array();
    for (const Json& row : rows) values.push_back(row.at(key));
    return values;
  }

  static Json values(const Arguments& arguments) {
    return column(kreel_json(arguments).at("entries"), "value");
  }

  TraceBuilder trace_;
};

TEST_F(Maps, AChangeCanFallAndANewKeyCountsFromZero) {
  add(1s, "m", counts({1, 10, 2, 10, 3, 10}));
  add(2s, "m", counts({4, 7, 2, 4, 1, 15}));
  add(3s, "m", counts({1, 99}));
  EXPECT_EQ(values({"maps", "--delta", "--from", "1.5s", "--to", "2.5s", trace_.finish(4s)}),
            "[5, -6, 7]"_json);
}

TEST_F(Maps, AKeyThatACutShortReadingLacksHasNoKnownChange) {
  add(1s, "m", counts({1, 10}), true);
  add(2s, "m", counts({1, 15, 2, 40}));
  EXPECT_EQ(values({"maps", "--delta", trace_.finish(3s)}), "[5, null]"_json);
}

TEST_F(Maps, ASumOverCpusKeepsOnlyTheTextThatTheyAgreeOn) {
  const BpfLayout layout{
      {BpfField{}}, {{"n"}, {"same", BpfFieldKind::text}, {"own", BpfFieldKind::text}}, true};
  add(1s, "m", encode(layout, {1UL, 2UL, "a", "b", 0UL, 1UL, 3UL, "a", "c", 1UL}));
  EXPECT_EQ(values({"maps", trace_.finish(2s)}), R"([{"n": 5, "same": "a", "own": null}])"_json);
}

TEST_F(Maps, ACutWithoutAReadingOfItsOwnCarriesTheOneBeforeWithItsTime) {
  add(1s, "m", counts({1, 10}));
  add(2s, "m", counts({1, 20}));
  add(5s, "m", counts({1, 50}));
  const TempDir folder;
  ASSERT_EQ(kreel({"cut", "--from", "3s", "--to", "4s", trace_.finish(6s), "-o", folder / "once"}).status, 0);
  ASSERT_EQ(kreel({"cut", "--from", "500ms", folder / "once", "-o", folder / "twice"}).status, 0);
  EXPECT_EQ(values({"maps", folder / "twice"}), "[20]"_json);
  EXPECT_EQ(kreel_json({"maps", folder / "twice"}).at("maps").at(0).at("time_ns"), -1'500'000'000);
}

TEST_F(Maps, ALongRunOfEmptySlotsIsOneBucket) {
  add(1s, "m", counts({1, 3, 3, 4, 1'000'000'000'000, 5}));
  const Json buckets = kreel_json({"maps", "--linear", "m", "--step", "10", trace_.finish(2s)}).at("buckets");
  EXPECT_EQ(column(buckets, "low"), "[10, 20, 30, 40, 10000000000000]"_json);
  EXPECT_EQ(column(buckets, "count"), "[3, 0, 4, 0, 5]"_json);
}

TEST_F(Maps, WhatIsNoHistogramIsShownAsEntriesWithTheReason) {
  add(1s, "m_log2", counts({64, 3}));
  const Json report = kreel_json({"maps", trace_.finish(2s)});
  EXPECT_EQ(column(report.at("entries"), "value"), "[3]"_json);
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("slot 64 is past the last"));
}

TEST_F(Maps, AMalformedReadingCostsOnlyItself) {
  const std::string whole = counts({1, 300});
  add(1s, "good", whole);
  add(1s, "torn", whole.substr(0, whole.size() - 1));
  add(1s, "huge", encode({{}, {{.length = 4'000'000}}}, {1UL}));
  add(1s, "valueless", encode({}, {1UL}));
  const Json report = kreel_json({"maps", trace_.finish(2s)});
  EXPECT_EQ(column(report.at("maps"), "map"), R"(["good"])"_json);
  EXPECT_EQ(report.at("warnings").size(), 3U);
}

TEST_F(Maps, AStrangersNamesStayText) {
  add(1s, "=m\x1b[2J", encode({{{"k\x1b", BpfFieldKind::text}}, {BpfField{}}}, {"a,\x1b", 2UL}));
  const std::string& path = trace_.finish(2s);
  EXPECT_THAT(kreel({"maps", path}).out, testing::AllOf(HasSubstr("=m\\x1b[2J"), Not(HasSubstr("\x1b"))));
  const std::string csv = kreel({"maps", "--csv", path}).out;
  EXPECT_THAT(
      csv, testing::StartsWith("table,map,kind,time_ns,since_ns,cut_short,key,cpu,value,low,high,count\n"));
  EXPECT_THAT(csv, testing::AllOf(HasSubstr("\nentries,'=m"), Not(HasSubstr("\x1b"))));
}

TEST(MapsCommand, SaysHowToRecordMaps) {
  TraceBuilder trace;
  EXPECT_THAT(kreel({"maps", trace.finish(1s)}).err, HasSubstr("kreel-record --bpf PROG.o"));
}

TEST(BpfFilter, AFilteredFreeMakesNoLeakCertain) {
  for (const bool is_filtered : {false, true}) {
    TraceBuilder trace;
    trace.declare("kmem:kmalloc", "ptr bytes_alloc");
    EventType& free = trace.declare("kmem:kfree", "ptr");
    if (is_filtered) mark_bpf_filtered(free, "some");
    trace.at(1ms).stack({"open_thing"}).add("kmem:kmalloc", {{"ptr", 0x1000}, {"bytes_alloc", 64}});
    const Json report = kreel_json({"kmemleak", trace.finish(60s)});
    EXPECT_EQ(report.at("leaks").size(), is_filtered ? 0U : 1U);
    EXPECT_EQ(report.at("uncertain").size(), is_filtered ? 1U : 0U);
  }
}

TEST(BpfOptions, BadRequestsNameTheirCause) {
  const TempDir folder;
  const std::string source = source_path("docs/examples/one_flow.bpf.c");
  if (is_refusal(kreel_record({"--bpf", source, "--help"}), "built without BPF"))
    GTEST_SKIP() << "built with KREEL_BPF off";
  const auto refusal = [&](Arguments arguments) {
    arguments.insert(arguments.end(), {"-o", folder / "trace.kreel", "--", "true"});
    return kreel_record(arguments).err;
  };
  EXPECT_THAT(refusal({"--bpf-filter", source}), HasSubstr("must follow the -e"));
  EXPECT_THAT(refusal({"-e", "cpu-clock", "--bpf-filter", source}), HasSubstr("only tracepoints and probes"));
  EXPECT_THAT(refusal({"--bpf", source}), HasSubstr("clang -target bpf"));
  EXPECT_THAT(refusal({"--bpf", folder / "absent.o"}), HasSubstr("No such file"));
}

}  // namespace
}  // namespace kreel::test
