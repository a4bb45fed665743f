// Recordings of other machines, by many versions of perf.
#include <gmock/gmock.h>

#include <sstream>

#include "format/base/strings.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Samples : public testing::Test {
 protected:
  void SetUp() override {
    if (!sample_path("perf-data/expected.tsv")) GTEST_SKIP() << "the sample files are absent";
  }

  static std::string path_of(std::string_view name) {
    return sample_path("perf-data/" + std::string(name)).value();
  }
  static Json info_of(const std::string& name) {
    return kreel_json({"info", path_of("perf_data_converter/perf.data." + name)});
  }
};

// BPF programs are named by the recording itself.
void expect_no_kernel_names(const std::string& path) {
  const Outcome outcome = kreel({"trace", path});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const std::string_view line : split(outcome.out, '\n')) {
    if (!trim(line).starts_with("ffff") || line.find("bpf_") != std::string_view::npos) continue;
    std::string address, name;
    std::istringstream(std::string(line)) >> address >> name;
    ASSERT_TRUE(name == "0x" + address || (name.find("+0x") != std::string::npos && !line.ends_with(')')))
        << line;
  }
}

TEST_F(Samples, EachOpensWithItsCountAndWithoutThisMachinesKernelNames) {
  const std::string table = read_file(path_of("expected.tsv"));
  const auto rows = split(trim(table), '\n');
  ASSERT_GT(rows.size(), 20U);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    SCOPED_TRACE(row);
    const auto columns = split(row, '\t');
    const Json info = kreel_json({"info", path_of(columns[0])});
    if (const auto count = to_integer<int>(columns[1])) {
      EXPECT_EQ(info.at("events"), *count);
    }
    EXPECT_GT(info.at("events"), 0);
    EXPECT_EQ(info.at("complete"), true);
    EXPECT_LT(info.at("duration_ns"), 100e9);
    EXPECT_EQ(info.at("architecture"), columns[3] == "?" ? Json() : Json(columns[3]));
    expect_no_kernel_names(path_of(columns[0]));
  }
}

TEST_F(Samples, SayWhatWasLostOrLeftOut) {
  const auto warnings = [](const std::string& name) { return info_of(name).at("warnings").get<Arguments>(); };
  EXPECT_THAT(warnings("intel_pt-4.14"), Contains(HasSubstr("AUX data")));
  EXPECT_THAT(warnings("branch-4.14"), Contains(HasSubstr("branch stacks of 13 samples")));
  EXPECT_THAT(warnings("ctx_switch_namespaces-4.14"), Contains(HasSubstr("2 records of context switches")));
  EXPECT_THAT(warnings("hw_and_sw-3.4"), Contains(HasSubstr("throttled")));
  EXPECT_EQ(info_of("lost_samples-4.4").at("lost"), 2);
}

TEST_F(Samples, TheirWarningsStayThroughACutAndARedaction) {
  const Outcome outcome =
      shell("kreel import -o - " + path_of("perf_data_converter/perf.data.branch-4.14") +
            " 2>/dev/null | kreel cut -o - --to 1s - | kreel redact -o - - | kreel info -");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("branch stacks of 13 samples"));
}

}  // namespace
}  // namespace kreel::test
