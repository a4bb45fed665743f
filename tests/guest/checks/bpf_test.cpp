#include <gmock/gmock.h>

#include <filesystem>

#include "guest/scenario.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Counts = std::map<int64_t, int64_t>;

// [[key, value], ...] of one map, with the CPU between them where there is one.
Json entries_of(const Json& report, const std::string& map) {
  Json found = Json::array();
  for (const Json& row : report.at("entries")) {
    if (row.at("map") != map) continue;
    found.push_back(row.at("cpu").is_null() ? Json::array({row.at("key"), row.at("value")})
                                            : Json::array({row.at("key"), row.at("cpu"), row.at("value")}));
  }
  return found;
}

Json variable(const Json& report, const std::string& name) { return entries_of(report, name).at(0).at(1); }

void add_buckets(const Json& report, Counts& by_low) {
  for (const Json& bucket : report.at("buckets")) {
    if (bucket.at("count") != 0) by_low[bucket.at("low")] += bucket.at("count").get<int64_t>();
  }
}

Counts buckets_of(const Json& report) {
  Counts by_low;
  add_buckets(report, by_low);
  return by_low;
}

Counts write_sizes() { return {{0, 10}, {64, 300}, {4096, 50}}; }

TEST(Bpf, TheExampleHistogramCountsEachWrite) {
  KREEL_SCENARIO(run, "bpf");
  const Json report = kreel_json({"maps", run.trace()});
  EXPECT_EQ(buckets_of(report), write_sizes());
  EXPECT_EQ(variable(report, "writes"), 360);
  EXPECT_EQ(variable(report, "bytes"), 10 + 300 * 100 + 50 * 4096);
  EXPECT_EQ(report.at("warnings"), Json::array());
  EXPECT_THAT(kreel({"maps", run.trace()}).out, testing::ContainsRegex("64 \\.\\. 128 +300 #{40}\n"));
}

TEST(Bpf, AloneItRecordsNoEvents) {
  KREEL_SCENARIO(run, "bpf");
  EXPECT_EQ(kreel_json({"info", run.trace()}).at("events"), 0);
}

TEST(Bpf, TheChangesOfIntervalsAddUpAndShowThePause) {
  KREEL_SCENARIO(run, "bpf");
  Counts total;
  bool saw_pause = false;
  for (const Json& interval : kreel_json_lines({"maps", "-i", "20ms", "--delta", run.trace()})) {
    add_buckets(interval, total);
    saw_pause |= total == Counts{{0, 10}, {64, 200}};
  }
  EXPECT_EQ(total, write_sizes());
  EXPECT_TRUE(saw_pause);
}

TEST(Bpf, EachKindOfMapHoldsTheKnownCalls) {
  KREEL_SCENARIO(run, "bpf");
  const Json report = kreel_json({"maps", "--step", "100", run.file("kinds.kreel")});
  EXPECT_EQ(entries_of(report, "by_caller"), R"([[{"comm": "first", "parity": "EVEN"}, 50],
      [{"comm": "first", "parity": "ODD"}, 50], [{"comm": "second", "parity": "EVEN"}, 75],
      [{"comm": "second", "parity": "ODD"}, 75]])"_json);
  EXPECT_EQ(entries_of(report, "by_rest"), "[[0, 84], [1, 83], [2, 83], [3, 0]]"_json);
  EXPECT_EQ(entries_of(report, "cpu_hash"), "[[5, 250]]"_json);
  EXPECT_EQ(entries_of(report, "lru"), "[[6, 250]]"_json);
  EXPECT_EQ(entries_of(report, "untyped"), Json::array({Json::array({"0d0c0b0a", "fa000000"})}));
  EXPECT_EQ(buckets_of(report), (Counts{{0, 100}, {100, 100}, {200, 50}}));
  EXPECT_THAT(read_file(run.file("kinds.err")), HasSubstr("stream (ringbuf)"));

  const Json per_cpu = kreel_json({"maps", "--per-cpu", run.file("kinds.kreel")});
  EXPECT_EQ(entries_of(per_cpu, "cpu_array"), "[[0, 0, 100], [0, 1, 150]]"_json);
  EXPECT_EQ(entries_of(per_cpu, "cpu_hash"), "[[5, 0, 100], [5, 1, 150]]"_json);
  EXPECT_EQ(entries_of(per_cpu, "cpu_lru"), "[[7, 0, 100], [7, 1, 150]]"_json);
}

TEST(Bpf, VariablesOfEachTypeAreDecoded) {
  KREEL_SCENARIO(run, "bpf");
  const Json report = kreel_json({"maps", run.file("kinds.kreel")});
  EXPECT_EQ(variable(report, "calls"), 250);
  EXPECT_EQ(variable(report, "plants"), 1);
  EXPECT_EQ(variable(report, "constant"), -7);
  EXPECT_EQ(variable(report, "secret"), "MARKsecret");
  EXPECT_EQ(variable(report, "mixture"), R"({"negative": -5, "low": 6, "signed_bits": -20, "bit": "ODD",
      "nameless": "9", "port": 443, "mac": "0102ff", "points[0].x": -1, "points[1].x": 2, "whole": 4660,
      "half": 52, "numbers[0]": 7, "numbers[1]": 8, "numbers[2]": 9, "pointer": "0xffff800012345678",
      "real": 1.5})"_json);
}

TEST(Bpf, RedactDropsTheMapsAndSaysSo) {
  KREEL_SCENARIO(run, "bpf");
  const TempDir folder;
  const std::string trace = run.file("kinds.kreel"), redacted = folder / "redacted.kreel";
  EXPECT_THAT(kreel({"info", "--privacy", trace}).out, testing::ContainsRegex("BPF maps.*drops"));
  ASSERT_EQ(kreel({"redact", trace, "-o", redacted}).status, 0);
  const Json report = kreel_json({"maps", redacted});
  EXPECT_EQ(report.at("maps"), Json::array());
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("dropped the maps"));
}

TEST(BpfFilter, TheExampleKeepsOneFlowOfThreeAndTheTraceSaysSo) {
  KREEL_SCENARIO(run, "bpf");
  const Json info = kreel_json({"info", run.file("flow.kreel")});
  EXPECT_EQ(info.at("event_counts").at("net:netif_receive_skb"), 37);
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("net:netif_receive_skb was filtered by a BPF program"));
  EXPECT_THAT(kreel({"trace", run.file("flow.kreel")}).out,
              AllOf(HasSubstr("len=128"), Not(HasSubstr("len=228")), Not(HasSubstr("len=328"))));
}

TEST(BpfFilter, RunsOnceForEachHitOnEveryCpu) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  EXPECT_EQ(kreel_json({"info", run.file("halved.kreel")}).at("events"), 100);
  EXPECT_EQ(variable(kreel_json({"maps", run.file("halved.kreel")}), "hits"), 200);
  EXPECT_THAT(read_file(run.file("halved.err")), HasSubstr("hidden from every perf user"));
  EXPECT_EQ(kreel_json({"info", run.file("probe.kreel")}).at("events"), 3);
}

TEST(Bpf, AProgramThatHidesARecordedEventMarksIt) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  const Json info = kreel_json({"info", run.file("hidden.kreel")});
  EXPECT_EQ(info.at("events"), 0);
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("filtered by a BPF program"));
  EXPECT_THAT(read_file(run.file("hidden.err")), HasSubstr("counts as filtered"));
}

TEST(Bpf, ALargeHashIsWholeWhereThereIsRoom) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  const Json entries = entries_of(kreel_json({"maps", run.file("hidden.kreel")}), "serials");
  ASSERT_EQ(entries.size(), 20000U);
  for (size_t i = 0; i < entries.size(); ++i) ASSERT_EQ(entries[i][0], i);
}

TEST(Bpf, ARingKeepsItsBoundAndMarksTheMapThatItCutsShort) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  const std::string ring = run.file("ring.kreel");
  EXPECT_LE(std::filesystem::file_size(ring), 256U << 10);
  EXPECT_GT(kreel_json({"info", ring}).at("dropped_ns"), 0);
  const Json report = kreel_json({"maps", ring});
  EXPECT_EQ(variable(report, "calls"), 20000);
  for (const Json& map : report.at("maps")) EXPECT_EQ(map.at("cut_short"), map.at("map") == "serials");
  EXPECT_GT(entries_of(report, "serials").size(), 1000U);
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("serials was cut short"));
  EXPECT_THAT(read_file(run.file("ring.err")), HasSubstr("serials is cut short"));
}

TEST(Bpf, ASnapshotHasTheMaps) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  EXPECT_EQ(variable(kreel_json({"maps", run.file("snapshot.kreel")}), "calls"), 123);
}

TEST(Bpf, EachRefusalNamesItsCause) {
  KREEL_FRESH_SCENARIO(run, "bpf-limits");
  const std::map<std::string, std::vector<std::string>> expected{
      {"unsafe", {"verifier rejects", "unchecked", "invalid mem access"}},
      {"nowhere", {"cannot attach nowhere", "no_such_function"}},
      {"unplaced", {"names no place"}},
      {"misplaced", {"no program for sched:sched_switch", "SEC(\"tracepoint/sched/sched_switch\")"}},
      {"overreach", {"reads past the event's last field"}},
      {"unprivileged", {"CAP_BPF"}}};
  for (const auto& [name, phrases] : expected) {
    EXPECT_EQ(run.number(name + ".status"), name == "misplaced" ? 2 : 1) << name;
    for (const std::string& phrase : phrases)
      EXPECT_THAT(read_file(run.file(name + ".err")), HasSubstr(phrase));
  }
}

}  // namespace
}  // namespace kreel::test
