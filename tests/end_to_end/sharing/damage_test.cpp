// verify, repair, and traces that arrive wrapped in something.
#include <gmock/gmock.h>

#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Damage : public testing::Test {
 protected:
  // Ten chunks of 100 events, one a second.
  Damage() {
    trace.declare("test:tick", "value");
    for (int i = 0; i < 1000; ++i) {
      trace.at(i * 10ms).add("test:tick", {{"value", i * 7919 % 1000}});
      if (i % 100 != 99) continue;
      trace.writer().advance(TraceBuilder::kStart + (i + 1) * 10ms);
      trace.writer().flush();
      chunk_ends.push_back(read_file(trace.path()).size());
    }
    bytes = read_file(trace.finish(10s));
  }

  Json verify(const std::string& file, int expected_status) {
    const Outcome outcome = kreel({"verify", "--json", file});
    EXPECT_EQ(outcome.status, expected_status) << outcome.err;
    return Json::parse(outcome.out);
  }

  TraceBuilder trace;
  std::vector<size_t> chunk_ends;
  std::string bytes;
  TempDir folder;
  const std::string path = folder / "trace", repaired = folder / "repaired";
};

TEST_F(Damage, AnIntactTracePasses) {
  const Json report = verify(trace.path(), 0);
  EXPECT_EQ(report.at("verdict"), "intact");
  EXPECT_EQ(report.at("events"), 1000);
}

TEST_F(Damage, AFlippedByteIsPlacedAndPriced) {
  bytes[chunk_ends[4] - 3] ^= 1;
  write_file(path, bytes);
  const Json report = verify(path, 3);
  EXPECT_EQ(report.at("verdict"), "damaged");
  EXPECT_EQ(report.at("events"), 900);
  ASSERT_EQ(report.at("damage").size(), 1U);
  const Json damage = report.at("damage").at(0);
  EXPECT_EQ(damage.at("offset"), chunk_ends[3]);
  EXPECT_EQ(damage.at("events"), 100);
  EXPECT_EQ(damage.at("start_ns"), 4'000'000'000);
  EXPECT_EQ(damage.at("end_ns"), 4'990'000'000);
}

TEST_F(Damage, NoFlippedByteGoesUnnoticed) {
  for (size_t at = 0; at < bytes.size(); at += 61) {
    std::string flipped = bytes;
    flipped[at] ^= 0x10;
    write_file(path, flipped);
    EXPECT_THAT(kreel({"verify", path}).status, testing::AnyOf(1, 3)) << "at " << at;
  }
}

TEST_F(Damage, ARepairedCopyIsIntactAndKnowsWhatItLacks) {
  bytes[chunk_ends[4] - 3] ^= 1;
  write_file(path, bytes.substr(0, chunk_ends[8] - 5));
  EXPECT_EQ(verify(path, 3).at("finished"), false);
  ASSERT_EQ(shell("cat " + path + " | kreel repair -o " + repaired + " -").status, 0);

  EXPECT_EQ(verify(repaired, 0).at("events"), 700);
  EXPECT_EQ(kreel({"trace", repaired}).out, kreel({"trace", path}).out);
  const Json info = kreel_json({"info", repaired});
  EXPECT_EQ(info.at("complete"), true);
  EXPECT_EQ(info.at("history"), Json({"repaired", "was_unfinished"}));
  EXPECT_THAT(info.at("warnings").dump(), HasSubstr("100 events unreadable between 4.0"));
}

TEST_F(Damage, AnUnreadableFileFailsAndLeavesNoCopy) {
  write_file(path, bytes.substr(0, 50));
  EXPECT_EQ(kreel({"verify", path}).status, 1);
  EXPECT_EQ(kreel({"repair", "-o", repaired, path}).status, 1);
  EXPECT_FALSE(try_read_file(repaired));
}

TEST_F(Damage, NoCommandReplacesItsInputOrGuessesAnOutput) {
  for (const char* command : {"repair", "cut", "redact"}) {
    EXPECT_EQ(kreel({command, "-o", trace.path(), trace.path()}).status, 2);
    EXPECT_THAT(kreel({command, trace.path()}).err, HasSubstr("-o OUT"));
  }
  EXPECT_EQ(read_file(trace.path()), bytes);
}

using Wrapped = Damage;

TEST_F(Wrapped, AGzippedTraceOpensUnderAnyNameAndFromAPipe) {
  const std::string expected = kreel({"trace", trace.path()}).out;
  ASSERT_EQ(shell("gzip <" + trace.path() + " >" + path).status, 0);
  EXPECT_EQ(kreel({"trace", path}).out, expected);
  EXPECT_EQ(shell("kreel trace - <" + path).out, expected);
  EXPECT_EQ(shell("cat " + path + " | kreel trace -").out, expected);
  const std::string two_members =
      "(head -c 999 " + trace.path() + " | gzip; tail -c +1000 " + trace.path() + " | gzip)";
  EXPECT_EQ(shell(two_members + " | kreel trace -").out, expected);
}

TEST_F(Wrapped, AGzipFileThatIsCutOffReadsAsAnUnfinishedTrace) {
  shell("gzip <" + trace.path() + " | head -c -600 >" + path);
  const Json report = verify(path, 3);
  EXPECT_EQ(report.at("verdict"), "unfinished");
  EXPECT_GE(report.at("events"), 100);
}

TEST_F(Wrapped, AGzipFileThatGrowsWithoutBoundIsRefused) {
  const Outcome outcome = shell("head -c 1M /dev/zero | gzip >" + path + "; for i in $(seq 400); do cat " +
                                path + "; done | kreel info -");
  EXPECT_THAT(outcome.err, HasSubstr("far more than a trace does"));
}

TEST_F(Wrapped, AnArchiveGetsTheCommandThatUnpacksIt) {
  for (const char* options : {"-c", "-cz"}) {
    shell(std::string("tar ") + options + " -f " + path + " " + trace.path());
    const Outcome outcome = kreel({"info", path});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("is a tar archive; unpack it with 'tar -xf'"));
  }
  write_file(path, "PK\x03\x04" + bytes);
  EXPECT_THAT(shell("cat " + path + " | kreel info -").err,
              HasSubstr("is a zip archive; unpack it with 'unzip'"));
}

TEST_F(Wrapped, AnEndlessPipeThatIsNoTraceIsNotCopiedToDisk) {
  EXPECT_THAT(shell("yes | kreel cut -o " + path + " -").err, HasSubstr("is not a kreel trace"));
}

}  // namespace
}  // namespace kreel::test
