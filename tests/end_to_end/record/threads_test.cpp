// Draining and compressing on several threads, which a large machine does unasked.
#include <signal.h>

#include <map>
#include <sstream>
#include <thread>

#include "format/file/read/trace_reader.h"
#include "recorder.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;

// One line for each stretch of calls that have consecutive numbers and one CPU, name and caller.
std::vector<std::string> stretches_of_calls(const std::string& path) {
  const TraceReader reader = TraceReader::open(path);
  const Field& offset = *reader.info().types.front().find_integer("offset");
  std::map<std::tuple<Cpu, std::string, bool>, std::vector<std::pair<uint64_t, uint64_t>>> found;
  Cursor cursor = reader.read({.types = {true}});
  while (const auto step = cursor.next()) {
    for (const Event& event : step->events) {
      bool is_in_workload = false;
      for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller) {
        const Mapping* mapping = frame->location->mapping;
        is_in_workload |= mapping != nullptr && mapping->module->name.ends_with("known_calls");
      }
      auto& stretches = found[{event.cpu, std::string(event.task->comm.view()), is_in_workload}];
      const uint64_t number = event.record.integer(offset);
      if (stretches.empty() || stretches.back().second != number) stretches.emplace_back(number, number);
      ++stretches.back().second;
    }
  }
  std::vector<std::string> lines;
  for (const auto& [key, stretches] : found) {
    const auto& [cpu, name, is_in_workload] = key;
    for (const auto& [first, end] : stretches) {
      lines.push_back((std::ostringstream() << "cpu " << raw(cpu) << ' ' << name << ' ' << first << ".."
                                            << end << (is_in_workload ? "" : " from elsewhere"))
                          .str());
    }
  }
  return lines;
}

TEST_F(Recorder, TwoThreadsRecordWhatOneDoes) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "there is only one ring to drain";
  for (const std::string threads : {"1", "2"}) {
    SCOPED_TRACE(threads);
    const auto recording =
        start(Arguments{"-g", "-e", kCalls, "-m", "32M", "--max-memory", "192M", "--threads", threads, "--"} +
              workload({"await",  folder / ("go" + threads),
                        "cpu",    "1",
                        "name",   "first",
                        "calls",  "60000",
                        "name",   "second",
                        "calls",  "10000",
                        "cpu",    "0",
                        "calls",  "60000",
                        "name",   "third",
                        "calls",  "10000",
                        "create", folder / ("done" + threads)}));
    // Both rings then hold several chunks' worth at once.
    recording->signal(SIGSTOP);
    ASSERT_TRUE(eventually([&] { return state_of(*recording) == 'T'; }));
    create("go" + threads);
    await("done" + threads);
    recording->signal(SIGCONT);
    const Outcome outcome = recording->wait();
    EXPECT_THAT(outcome.err, HasSubstr("140,000 events, 0 lost"));
    EXPECT_EQ(outcome.err.find("on 2 threads") != std::string::npos, threads == "2") << outcome.err;
    EXPECT_THAT(stretches_of_calls(trace),
                testing::ElementsAre("cpu 0 second 70000..130000", "cpu 0 third 130000..140000",
                                     "cpu 1 first 0..60000", "cpu 1 second 60000..70000"));
  }
}

TEST_F(Recorder, TwoThreadsRacingTinyRingsCountEveryLoss) {
  record({"-g", "-e", kCalls, "-m", "16", "--threads", "2", "--max-memory", "24M"},
         {"partner", folder / "go", "100000", "create", folder / "go", "calls", "100000"});
  const Json summary = info();
  EXPECT_EQ(summary.at("events").get<int64_t>() + summary.at("lost").get<int64_t>(), 200000);
  EXPECT_EQ(kreel({"verify", trace}).status, 0);
}

}  // namespace
}  // namespace kreel::test
