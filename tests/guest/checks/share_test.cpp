// Traces of the real kernel, cut and redacted.
#include <gmock/gmock.h>

#include <set>

#include "guest/scenario.h"
#include "support/decompressed.h"
#include "support/json.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Shared : public testing::Test {
 protected:
  std::string rewritten(Arguments arguments, const std::string& trace) {
    const std::string path = folder_ / std::to_string(++count_);
    arguments.insert(arguments.end(), {"-o", path, trace});
    const Outcome outcome = kreel(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return path;
  }

  // Only names may differ, and the order of rows that tie.
  static Json numbers(const Json& value) {
    if (value.is_string()) return "";
    if (!value.is_structured()) return value;
    Json result = value;
    for (Json& part : result) part = numbers(part);
    if (result.is_array()) std::sort(result.begin(), result.end());
    return result;
  }

  void expect_same_numbers(Arguments command, const std::string& trace) {
    SCOPED_TRACE(command[0]);
    // A program on this machine is found by its path, and would add inlined frames to one side only.
    command.emplace_back("--no-debug-files");
    Arguments original = command, redacted = command;
    original.push_back(trace);
    redacted.push_back(rewritten({"redact"}, trace));
    Json before = kreel_json(original), after = kreel_json(redacted);
    before.erase("warnings");
    after.erase("warnings");
    EXPECT_EQ(numbers(after), numbers(before));
  }

  static uint64_t objects_under(const Json& rows, const std::string& function) {
    uint64_t objects = 0;
    for (const Json& row : rows) {
      if (row.at("stack").dump().find(function) != std::string::npos)
        objects += row.at("objects").get<uint64_t>();
    }
    return objects;
  }

  // The options for the time from `first` to `last`, as tenths of the trace.
  static Arguments cut_tenths(const std::string& trace, int first, int last) {
    const auto tenth = kreel_json({"info", trace}).at("duration_ns").get<int64_t>() / 10;
    return {"cut", "--from", std::to_string(tenth * first) + "ns", "--to",
            std::to_string(tenth * last) + "ns"};
  }

 private:
  TempDir folder_;
  int count_ = 0;
};

TEST_F(Shared, RedactionLeavesNoMarkerInTheDecompressedBytes) {
  KREEL_SCENARIO(run, "share");
  const std::string before = decompressed_bytes(run.trace());
  const std::string redacted = rewritten({"redact"}, run.trace());
  const std::string after = decompressed_bytes(redacted);
  const std::string revealed = kreel_json({"info", "--privacy", run.trace()}).dump();
  for (const char* marker :
       {"MARKhost", "MARKtask", "MARKstuck", "MARKfolder", "MARKfile", "MARKargument", "MARKmessage"}) {
    EXPECT_NE(before.find(marker), std::string::npos) << marker;
    EXPECT_THAT(revealed, HasSubstr(marker));
  }
  EXPECT_EQ(after.find("MARK"), std::string::npos);

  constexpr std::string_view kPlantedAddress = "\x7fMAR";
  EXPECT_THAT(revealed, HasSubstr("127.77.65.82"));
  EXPECT_NE(before.find(kPlantedAddress), std::string::npos);
  EXPECT_EQ(after.find(kPlantedAddress), std::string::npos);
}

TEST_F(Shared, RedactionLeavesNoKernelAddress) {
  KREEL_SCENARIO(run, "share");
  const auto addresses_in = [](const std::string& trace) {
    const std::string text = kreel({"trace", "--json", trace}).out + kreel({"info", "--json", trace}).out;
    std::set<std::string> found;
    for (size_t at = 0; (at = text.find("0xffff", at + 1)) != std::string::npos;) {
      const std::string address = text.substr(at, 18);
      const bool has_16_digits = address.find_first_not_of("0123456789abcdef", 2) == std::string::npos;
      if (has_16_digits && address < "0xffffffffff000000") found.insert(address);
    }
    return found;
  };
  for (const std::string& trace : {run.trace(), run.file("freed.kreel")}) {
    const auto before = addresses_in(trace), after = addresses_in(rewritten({"redact"}, trace));
    EXPECT_GT(before.size(), 10U);
    for (const std::string& address : after) EXPECT_FALSE(before.contains(address)) << address;
  }
}

TEST_F(Shared, RedactionKeepsTheNumbersOfLatencyAndCounters) {
  KREEL_SCENARIO(run, "share");
  expect_same_numbers({"latency", "runqueue"}, run.trace());
  expect_same_numbers({"latency", "syscalls"}, run.trace());
  expect_same_numbers({"task-state", "--than", "100ms"}, run.trace());
  expect_same_numbers({"lockup"}, run.trace());
  expect_same_numbers({"counters"}, run.trace());
}

TEST_F(Shared, RedactionKeepsEveryLeakAndEveryHiddenFree) {
  KREEL_SCENARIO(run, "leak-exact");
  expect_same_numbers({"kmemleak"}, run.trace());
  const Json leaks =
      kreel_json({"kmemleak", rewritten({"redact", "--strip-symbols"}, run.trace())}).at("leaks");
  EXPECT_EQ(objects_under(leaks, "plant_leak_kmalloc"), run.number("leak_kmalloc.objects"));
  EXPECT_EQ(objects_under(leaks, "plant_decoy"), 0U);
}

TEST_F(Shared, RedactionKeepsALockupAndTheKernelsReportOfIt) {
  KREEL_SCENARIO(run, "lockup-soft");
  expect_same_numbers({"lockup"}, run.trace());
  const Json lockup = kreel_json({"lockup", rewritten({"redact"}, run.trace())}).at("lockups").at(0);
  EXPECT_THAT(lockup.at("stack").dump(), HasSubstr("plant_preempt_off"));
  EXPECT_EQ(lockup.at("kernel_reported"), true);
}

TEST_F(Shared, MemoryThatIsFreedAfterACutIsNoLeak) {
  KREEL_SCENARIO(run, "share");
  const std::string trace = run.file("freed.kreel");
  const int64_t start = kreel_json({"info", trace}).at("clock_start_ns");
  const int64_t held = run.number("held_percpu.start_ns") + run.number("held_percpu.duration_ns") - start;
  const std::string cut = rewritten({"cut", "--to", std::to_string(held + 1'500'000'000) + "ns"}, trace);
  EXPECT_GE(kreel_json({"info", cut}).at("event_counts").at("kmem:kmalloc"), run.number("held.objects"));
  for (const std::string& shared : {cut, rewritten({"redact"}, cut)})
    EXPECT_EQ(objects_under(kreel_json({"kmemleak", shared}).at("leaks"), "plant_"), 0U);
}

TEST_F(Shared, NoCutTurnsADecoyIntoALeak) {
  KREEL_SCENARIO(run, "leak-exact");
  std::vector<Arguments> cuts{
      {"cut", "--cpu", "0"},
      {"cut", "--cpu", "1"},
      {"cut", "--comm", "plant"},
      {"cut", "--comm", "plant", "--keep-context"},
      {"cut", "-e", "kmem:kmalloc,kmem:kfree"},
      {"cut", "-e", "kmem:*,percpu:*,kprobe:kvfree_call_rcu/cpu == 0/,kprobe:kmem_cache_free_bulk"},
      {"cut", "-e", "kmem:*/cpu == 1/,percpu:*,kprobe:kvfree_call_rcu,kprobe:kmem_cache_free_bulk"}};
  for (int last = 1; last < 10; ++last) cuts.push_back(cut_tenths(run.trace(), 0, last));
  const auto stacks_of = [](const Json& rows) {
    std::set<std::string> stacks;
    for (const Json& row : rows) stacks.insert(row.at("stack").dump());
    return stacks;
  };
  for (const Arguments& cut : cuts) {
    const Json leaks = kreel_json({"kmemleak", "--min-age", "0", rewritten(cut, run.trace())}).at("leaks");
    // A stack whose hidden frees the trace shows only later is one that no shorter recording could clear.
    for (const std::string& stack : stacks_of(leaks)) {
      if (stack.find("decoy_kfree_bulk") == std::string::npos)
        EXPECT_THAT(stack, Not(HasSubstr("plant_decoy"))) << testing::PrintToString(cut);
    }
  }
}

TEST_F(Shared, ACutKeepsARealLeakExact) {
  KREEL_SCENARIO(run, "leak-exact");
  for (const Arguments& cut :
       {cut_tenths(run.trace(), 0, 7), Arguments{"cut", "--comm", "leaker", "--keep-context"}}) {
    const Json leaks = kreel_json({"kmemleak", rewritten(cut, run.trace())}).at("leaks");
    EXPECT_EQ(objects_under(leaks, "plant_leak_kmalloc"), run.number("leak_kmalloc.objects"));
  }
}

TEST_F(Shared, NoCutOfAHealthyTraceHasALockup) {
  KREEL_SCENARIO(run, "lockup-healthy");
  ASSERT_THAT(kreel_json({"lockup", run.trace()}).at("lockups"), IsEmpty());
  const std::vector<Arguments> cuts{{"cut", "--cpu", "1"},
                                    {"cut", "--comm", "dd"},
                                    {"cut", "-e", "timer:*"},
                                    {"cut", "-e", "cpu-clock"},
                                    {"cut", "-e", "cpu-clock/comm != \"dd\"/,timer:*"},
                                    {"cut", "-e", "cpu-clock,timer:*/common_flags & 4/"},
                                    cut_tenths(run.trace(), 0, 3),
                                    cut_tenths(run.trace(), 2, 8),
                                    cut_tenths(run.trace(), 6, 11)};
  for (const Arguments& cut : cuts) {
    const Outcome outcome = kreel({"lockup", "--json", rewritten(cut, run.trace())});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(Json::parse(outcome.out).at("lockups"), IsEmpty()) << testing::PrintToString(cut);
  }
}

TEST_F(Shared, ACutStillShowsATaskThatHasNoEventInIt) {
  KREEL_SCENARIO(run, "share");
  const Json lockups =
      kreel_json({"lockup", rewritten(cut_tenths(run.trace(), 4, 9), run.trace())}).at("lockups");
  const auto hung = std::find_if(lockups.begin(), lockups.end(),
                                 [](const Json& row) { return row.at("kind") == "hung-task"; });
  ASSERT_NE(hung, lockups.end());
  EXPECT_EQ(hung->at("tid"), run.number("hang.tid"));
  EXPECT_THAT(hung->at("stack").dump(), HasSubstr("plant_hang"));
}

}  // namespace
}  // namespace kreel::test
