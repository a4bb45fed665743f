// A filter given to kreel-record keeps the same events as that filter given to kreel trace.
#include <gtest/gtest.h>
#include <unistd.h>

#include "random_filters.h"
#include "support/json.h"

namespace kreel::test {
namespace {

// The same renames and writes on every run.
constexpr const char* kWorkload =
    "for name in bash ash 9lives fifteen-letters 'a*b' '[x]' letters; do printf %s \"$name\" "
    ">/proc/self/comm; done";

class RecordAndReplay : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "recording tracepoints needs root";
  }

  std::string record(const std::string& selector, const char* file_name) {
    const std::string path = folder_ / file_name;
    const Outcome outcome = kreel_record({"-e", selector, "-o", path, "--", "bash", "-c", kWorkload});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return path;
  }

  // The given fields of each event.
  static Json replay(const std::string& path, const std::string& selector, const Arguments& fields) {
    Json rows = Json::array();
    for (const Json& event : kreel_json_lines({"trace", "-e", selector, path})) {
      if (!event.contains("fields")) continue;
      Json& row = rows.emplace_back();
      for (const std::string& field : fields) row[field] = event["fields"].at(field);
    }
    return rows;
  }

  void compare(const std::string& event, const Arguments& fields, Arguments filters) {
    const std::string whole = record(event, "whole.kreel");
    const Json all = replay(whole, event, fields);
    ASSERT_GE(all.size(), 7);
    RandomFilters random(5);
    for (const Json& row : all) {
      for (const auto& [name, value] : row.items()) {
        value.is_string() ? random.observe_text(name, value) : random.observe_number(name, value);
      }
    }
    while (filters.size() < 12) {
      // Older kernels get inverted classes wrong.
      if (std::string filter = random.next(); filter.find("[!") == std::string::npos)
        filters.push_back(filter);
    }
    int splitting = 0;
    for (const std::string& filter : filters) {
      const std::string selector = event + "/" + filter + "/";
      const Json by_kernel = replay(record(selector, "part.kreel"), event, fields);
      EXPECT_EQ(replay(whole, selector, fields), by_kernel) << filter;
      splitting += !by_kernel.empty() && by_kernel.size() < all.size() ? 1 : 0;
    }
    EXPECT_GE(splitting, 4);
  }

  TempDir folder_;
};

TEST_F(RecordAndReplay, TextFiltersKeepTheSameEvents) {
  compare("task:task_rename", {"oldcomm", "newcomm"}, {"newcomm ~ '*sh'", "newcomm ~ '*tt*'"});
}

TEST_F(RecordAndReplay, NumberFiltersKeepTheSameEvents) {
  compare("syscalls:sys_enter_write", {"count"}, {"count & 4", "!(count < 5 || count == 0xf)"});
}

}  // namespace
}  // namespace kreel::test
