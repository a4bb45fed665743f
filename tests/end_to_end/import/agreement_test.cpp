// kreel and perf's own tools read the same perf.data, and must say the same.
#include <fmt/core.h>

#include <map>
#include <sstream>

#include "format/base/strings.h"
#include "perf_recording.h"

namespace kreel::test {
namespace {

using Lines = std::vector<std::string>;

Lines words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

class Agreement : public PerfRecording {
 protected:
  // Without symbolic flags and function names, which perf prints in its own way.
  const std::string tracepoints =
      "-e syscalls:sys_enter_lseek -e 'raw_syscalls:*' -e sched:sched_process_fork -e "
      "sched:sched_process_exec "
      "-e task:task_rename ";
  const std::string workload = " -- known_calls calls 200 thread 50 child 50 name renamed spin 30";

  // The addresses of each sample's chain, by time. Only the dump shows those of user code as they were.
  std::map<std::string, std::string> chains_of_perf() const {
    std::map<std::string, std::string> chains;
    std::string* chain = nullptr;
    const std::string dump = sh("perf script -D -G -F time -i perf.data").out;
    for (const std::string_view line : split(dump, '\n')) {
      if (line.find("PERF_RECORD_SAMPLE(") != std::string_view::npos) {
        const Lines words = words_of(line);
        chain = &chains[words[1] + " " + words[0]];
      } else if (line.starts_with("..... ") && line.find(": ffffffffffff") == std::string_view::npos) {
        *chain += fmt::format(" {:#x}", std::stoull(words_of(line).back(), nullptr, 16));
      }
    }
    return chains;
  }

  // "TIME CPU TID EVENT FIELDS STACK"
  Lines events_of_perf(const std::string& last_column, bool with_stacks) const {
    auto chains = with_stacks ? chains_of_perf() : std::map<std::string, std::string>();
    const std::string text = sh("perf script -i perf.data -G --ns -F tid,cpu,time,event," + last_column).out;
    Lines events;
    for (const std::string_view line : split(trim(text), '\n')) {
      Lines words = words_of(line);
      std::erase_if(words.at(2), [](char c) { return c == '.' || c == ':'; });
      const std::string place = fmt::format("{} {}", std::stoll(words[2]), std::stoi(words[1].substr(1)));
      if (last_column == "period") words = {words[0], "", "", words.at(4), words[3]};
      events.push_back(place + " " + words[0] + " " + join(std::span(words).subspan(3), " ") + chains[place]);
    }
    std::ranges::sort(events);
    return events;
  }

  Lines events_of_kreel(bool with_stacks) const {
    const int64_t start = kreel_json({"info", data}).at("clock_start_ns");
    Lines events;
    int64_t previous = 0;
    for (const Json& event : kreel_json_lines({"trace", "--no-debug-files", data})) {
      const int64_t time = event.at("time_ns");
      EXPECT_GE(time, std::exchange(previous, time));
      const Json& fields = event.at("fields");
      const std::string text = fields.contains("sample_period") ? fields["sample_period"].dump()
                                                                : event.at("text").get<std::string>();
      std::string line =
          fmt::format("{} {} {} {}: {}", start + time, event.at("cpu").dump(), event.at("tid").dump(),
                      event.at("event").get<std::string>(), join(words_of(text), " "));
      Lines addresses = with_stacks ? event.at("stack_addresses").get<Lines>() : Lines();
      // perf does not mark a stack that has reached the kernel's limit.
      if (addresses.size() >= 127) {
        EXPECT_EQ(event.at("stack").back(), "[truncated]");
        addresses.pop_back();
      }
      for (const std::string& address : addresses) line += " " + address;
      events.push_back(line);
    }
    std::ranges::sort(events);
    return events;
  }

  void expect_same_events(const std::string& last_column, bool with_stacks = false) const {
    const Lines expected = events_of_perf(last_column, with_stacks), got = events_of_kreel(with_stacks);
    ASSERT_GT(expected.size(), 20U);
    ASSERT_EQ(got.size(), expected.size());
    for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], expected[i]);
  }

  // The words of the first line of the command's output that has `text`.
  Lines line_with(const std::string& command, const std::string& text) const {
    const std::string out = sh(command + " 2>&1").out;
    const size_t at = out.find(text);
    if (at == std::string::npos) throw std::runtime_error("no '" + text + "' in " + out);
    return words_of(std::string_view(out).substr(at, out.find('\n', at) - at));
  }
};

TEST_F(Agreement, OnSeveralTracepoints) {
  record(tracepoints + workload);
  expect_same_events("trace");
}

TEST_F(Agreement, OnACompressedFileWithStacks) {
  record("-z -g " + tracepoints + workload);
  expect_same_events("trace", true);
}

TEST_F(Agreement, OnAPipe) {
  sh(kRecord + "-o - " + tracepoints + workload + " | cat > perf.data");
  expect_same_events("trace");
}

TEST_F(Agreement, OnAFolderOfThreads) {
  record("--threads -z " + tracepoints + workload);
  expect_same_events("trace");
}

TEST_F(Agreement, OnSampledEventsWithStacks) {
  record("-g --sample-cpu -e cpu-clock,page-faults" + workload);
  expect_same_events("period", true);
}

TEST_F(Agreement, OnAGroupThatItsLeaderSamples) {
  record("--no-inherit --sample-cpu -e '{cpu-clock,page-faults}:S'" + workload);
  expect_same_events("period");
}

TEST_F(Agreement, OnLosses) {
  // With perf stopped, the ring overflows. If the command ends at once, only perf's totals may tell of it.
  // If it goes on, the kernel reports the loss too. A second event gives the records ids.
  for (const char* other : {"", "-e syscalls:sys_enter_splice "}) {
    for (const char* ending : {"", "; sleep 0.1"}) {
      SCOPED_TRACE(fmt::format("{}{}", other, ending));
      record(fmt::format(
          "-m 1 -e syscalls:sys_enter_lseek --filter 'fd == 777777' {}-- taskset -c $(($(nproc) - 1)) "
          "sh -c 'kill -STOP $PPID; known_calls calls 5000; kill -CONT $PPID{}'",
          other, ending));
      const Json info = kreel_json({"info", data});
      EXPECT_EQ(info.at("events"), std::stoi(sh("perf script -i perf.data -F tid | wc -l").out));
      // The kernel counts lost records of tasks and mappings with them.
      EXPECT_NEAR(info.at("events").get<int>() + info.at("lost").get<int>(), 5010, 10);
      EXPECT_EQ(info.at("types").at(0).at("filter"), "fd == 777777");
    }
  }
}

TEST_F(Agreement, OnWaitsForACpu) {
  // perf 6.1 misses the waits after a preemption inside the kernel, and a real-time task has none.
  if (shell("chrt -f 1 true").status != 0) GTEST_SKIP() << "real-time priorities are not allowed here";
  sh("cp /bin/bash napper; mkfifo never");
  record(
      "-a -m 1024 -e sched:sched_switch -e sched:sched_wakeup -e sched:sched_wakeup_new -- chrt -f 1 sh -c "
      "\"sleep 0.1; ./napper -c 'for i in {1..40}; do read -t 0.002 <> never; done; true'; sleep 0.1\"");
  // napper:TID | RUNTIME ms | COUNT | avg: MEAN ms | max: MAX ms
  const Lines perf = line_with("perf sched -i perf.data latency -p", "napper:");
  const Json row = kreel_json({"latency", "runqueue", "--pid", perf[0].substr(7), data}).at("rows").at(0);
  ASSERT_GE(row.at("count"), 30);
  EXPECT_EQ(row.at("count"), std::stoi(perf.at(5)));
  EXPECT_NEAR(row.at("mean_ns").get<double>() / 1e6, std::stod(perf.at(8)), 0.0011);
  EXPECT_NEAR(row.at("max_ns").get<double>() / 1e6, std::stod(perf.at(12)), 0.0011);
}

TEST_F(Agreement, OnSystemCalls) {
  record("-e 'raw_syscalls:*' -- known_calls calls 700");
  // NAME CALLS ERRORS TOTAL MIN MEAN MAX, in milliseconds
  const Lines perf = line_with("perf trace -i perf.data -s", "lseek ");
  const Json rows = kreel_json({"latency", "syscalls", data}).at("rows");
  const auto row = std::ranges::find_if(rows, [](const Json& one) { return one.at("name") == "lseek"; });
  ASSERT_NE(row, rows.end());
  EXPECT_EQ(row->at("count"), 700);
  EXPECT_EQ(row->at("count"), std::stoi(perf.at(1)));
  EXPECT_EQ(row->at("errors"), std::stoi(perf.at(2)));
  EXPECT_NEAR(row->at("sum_ns").get<double>() / 1e6, std::stod(perf.at(3)), 0.0011);
  EXPECT_NEAR(row->at("max_ns").get<double>() / 1e6, std::stod(perf.at(6)), 0.0011);
}

TEST_F(Agreement, OnAllocations) {
  record(
      "-m 1024 -e kmem:kmalloc -e kmem:kfree -e kmem:kmem_cache_alloc -e kmem:kmem_cache_free -- "
      "known_calls churn 5 1");
  const std::string kmem = "perf kmem -i perf.data --slab stat";
  const std::string folded =
      sh("kreel flame --folded -e kmem:kmalloc,kmem:kmem_cache_alloc --weight bytes_alloc perf.data").out;
  uint64_t bytes = 0;
  for (const std::string_view line : split(trim(folded), '\n')) bytes += std::stoull(words_of(line).back());
  EXPECT_EQ(std::to_string(bytes), line_with(kmem, "Total bytes allocated:").back());

  const Json leaks = kreel_json({"kmemleak", "--min-age", "0", data});
  EXPECT_EQ(leaks.at("allocations").dump(), split(line_with(kmem, "Cross CPU").back(), '/').back());
  EXPECT_EQ(leaks.at("leaks"), Json::array()) << "other tasks' frees were not recorded";
  EXPECT_NE(leaks.at("uncertain"), Json::array());
}

}  // namespace
}  // namespace kreel::test
