#include <gmock/gmock.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// Every event and note with its named stack, and the gaps among them.
std::string contents(const std::string& path) {
  const Outcome outcome = kreel({"trace", "--json", "--no-debug-files", "-e", "*:*,kreel:*", path});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

// Returns the contents.
std::string expect_the_same_but_smaller(const std::string& source) {
  const TempDir folder;
  const Outcome outcome = kreel({"repack", "-o", folder / "small", source});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(kreel({"verify", folder / "small"}).status, 0);
  EXPECT_LT(read_file(folder / "small").size(), read_file(source).size());
  const Json before = kreel_json({"info", source}), after = kreel_json({"info", folder / "small"});
  for (const char* key : {"events", "lost", "complete", "duration_ns", "event_counts", "gaps", "start_time"})
    EXPECT_EQ(after.at(key), before.at(key)) << key;
  std::string repacked = contents(folder / "small");
  EXPECT_TRUE(repacked == contents(source));
  return repacked;
}

TEST(Repack, KeepsEventsGapsNotesAndSymbolsOfManySegments) {
  TraceBuilder trace;
  trace.declare("kmem:kmalloc", "call_site:symbol ptr name:string");
  for (int i = 0; i < 3000; ++i) {
    trace.at(i * 1ms).cpu(i % 3).task(10 + i % 7, "task" + std::to_string(i % 5));
    trace.stack({"leaf" + std::to_string(i % 11), "root"});
    trace.add("kmem:kmalloc", {{"call_site", trace.address_of("site" + std::to_string(i % 4))},
                               {"ptr", i * i * 64},
                               {"name", "name" + std::to_string(i % 9)}});
    if (i == 1500)
      trace.add("kreel:mark", {{"text", "halfway"}}).add("kreel:task_exit").gap(1500ms, 1600ms, 4321);
    if (i % 200 == 199) trace.writer().close_segment();
  }
  const std::string repacked = expect_the_same_but_smaller(trace.finish(3s));
  for (const char* text : {"leaf10", "halfway", "kreel:task_exit", "4,321 events lost"})
    EXPECT_NE(repacked.find(text), std::string::npos) << text;
}

TEST(Repack, KeepsAllOfARecordingWithLosses) {
  expect_the_same_but_smaller(source_path("testdata/6.1/leak-loss/trace.kreel"));
}

TEST(Repack, NeverReplacesItsInput) {
  TraceBuilder trace;
  trace.declare("test:tick", "value");
  const std::string path = trace.add("test:tick").finish(1s), before = read_file(path);
  EXPECT_NE(kreel({"repack", "-o", path, path}).status, 0);
  EXPECT_THAT(kreel({"repack", path}).err, HasSubstr("-o OUT"));
  EXPECT_EQ(read_file(path), before);
}

}  // namespace
}  // namespace kreel::test
