// What happens while a pipe is open, with traces whose frames the test hands over one by one.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <regex>

#include "format/base/strings.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

// Runs `kreel COMMAND` on a FIFO, in a folder that is otherwise empty.
class PacedPipe {
 public:
  PacedPipe(const std::string& command, const std::string& trace)
      : bytes_(read_file(trace)),
        fifo_(make_fifo()),
        process_({"bash", "-c", "cd $1; exec $2 " + command + " $3", "bash", folder_.path(),
                  program_path("kreel"), fifo_}),
        pipe_(open_file(fifo_, O_WRONLY)) {}

  Process& process() { return process_; }
  // Sends frames until one's watermark is this far into the trace.
  void send_until(Duration time) {
    const auto header = [&](size_t at) { return load<FrameHeader>(as_byte_span(bytes_).data() + at); };
    const Time start = header(sizeof(FileHeader)).watermark;
    size_t end = std::max(sent_, sizeof(FileHeader));
    for (bool is_there = false; !is_there && end < bytes_.size(); end += header(end).frame_size())
      is_there = header(end).watermark - start >= time;
    write_all(pipe_.get(), as_byte_span(bytes_).subspan(sent_, end - sent_), fifo_);
    sent_ = end;
  }
  bool says(const std::string& text) const {
    return eventually([&] { return (process_.out() + process_.err()).find(text) != std::string::npos; });
  }
  void close() { pipe_.reset(); }
  Outcome finish() {
    send_until(Duration::max());
    close();
    return process_.wait();
  }
  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
      paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
  }

 private:
  std::string make_fifo() const {
    mkfifo((own_ / "fifo").c_str(), 0600);
    return own_ / "fifo";
  }

  TempDir folder_, own_;
  std::string bytes_;
  std::string fifo_;
  size_t sent_ = 0;
  Process process_;
  UniqueFd pipe_;
};

// A call in each second of a minute. They take 1 ms, but for those in `slow`.
const std::string& write_calls(TraceBuilder& trace, const std::map<int, Duration>& slow) {
  trace.options.segment_duration = 4s;
  trace.declare("test:begin", "id");
  trace.declare("test:end", "id");
  for (int second = 0; second < 60; ++second) {
    const Duration start = second * 1s;
    trace.at(start + 1ms).task(100 + second, "caller").add("test:begin");
    trace.at(start + 1ms + (slow.contains(second) ? slow.at(second) : 1ms)).add("test:end");
    trace.writer().advance(TraceBuilder::kStart + start + 1s);
    trace.writer().flush();
  }
  return trace.finish(60s);
}

const std::string kPacedCalls = "multi-trace -e test:begin -e test:end --than 10ms ";

Json calls_in(const std::string& path) {
  return kreel_json({"multi-trace", "-e", "test:begin", "-e", "test:end", "--than", "10ms", path});
}

TEST(PacedPipe, ABurstLeavesOneWholeTraceWhileThePipeGoesOn) {
  TraceBuilder trace;
  PacedPipe pipe(kPacedCalls + "--snapshot", write_calls(trace, {{20, 50ms}, {21, 80ms}, {22, 50ms}}));
  pipe.send_until(21s);
  EXPECT_TRUE(pipe.says("outlier at 20.001000000 s: test:begin"));
  EXPECT_THAT(pipe.files(), testing::IsEmpty());
  pipe.send_until(25s);
  EXPECT_TRUE(eventually([&] { return pipe.files().size() == 1 && pipe.files()[0].ends_with("Z.kreel"); }));
  EXPECT_THAT(pipe.finish().err, HasSubstr("saved 15.001000000 s to 24.051000001 s"));

  ASSERT_EQ(pipe.files().size(), 1);
  const std::string snapshot = pipe.files()[0];
  EXPECT_EQ(kreel({"verify", snapshot}).status, 0);
  const Json calls = calls_in(snapshot);
  EXPECT_EQ(calls.at("count"), 10);
  EXPECT_EQ(calls.at("outlier_count"), 3);
  EXPECT_THAT(calls.at("warnings"), testing::IsEmpty());
  EXPECT_THAT(kreel({"trace", "-e", "kreel:mark", snapshot}).out,
              testing::ContainsRegex("snapshot: .*80.0 ms"));
}

TEST(PacedPipe, SnapshotsAreLimitedInNumberAndAFileGivesTheSame) {
  TraceBuilder trace;
  const std::string& path = write_calls(trace, {{0, 20ms}, {20, 30ms}, {40, 40ms}, {59, 50ms}});
  PacedPipe pipe(kPacedCalls + "--snapshot --max-snapshots 3", path);
  EXPECT_THAT(pipe.finish().err, HasSubstr("no snapshot was saved of 1 outlier: --max-snapshots allows 3"));
  ASSERT_EQ(pipe.files().size(), 3);
  const TempDir folder;
  shell("kreel " + kPacedCalls + "--snapshot --snapshot-dir " + folder.path() + " " + path);
  EXPECT_EQ(shell("ls " + folder.path() + " | wc -l").out, "4\n");
  for (const std::string& snapshot : pipe.files()) {
    EXPECT_EQ(calls_in(snapshot).at("outlier_count"), 1);
    EXPECT_EQ(calls_in(snapshot), calls_in(folder / std::filesystem::path(snapshot).filename().string()));
  }
}

TEST(PacedPipe, ALockupIsToldAndSavedWhileItBuildsUp) {
  // The spin lasts 6 s.
  const std::string trace = source_path("testdata/6.1/lockup-soft/trace.kreel");
  const Duration start{kreel_json({"lockup", "--kind", "soft", trace}).at("lockups").at(0).at("start_ns")};
  PacedPipe pipe("lockup --kind soft --snapshot --after 1s", trace);
  pipe.send_until(start + 4s);
  EXPECT_TRUE(pipe.says("CPU 1 was stuck in plant_preempt_off for at least"));
  EXPECT_THAT(pipe.process().err(), HasSubstr("in task spinner"));
  EXPECT_THAT(pipe.finish().err, testing::ContainsRegex("stuck in plant_preempt_off for [56]"));
  ASSERT_EQ(pipe.files().size(), 1);
  const Json lockup = kreel_json({"lockup", "--kind", "soft", pipe.files()[0]}).at("lockups").at(0);
  EXPECT_EQ(lockup.at("function"), "plant_preempt_off");
  EXPECT_TRUE(lockup.at("ongoing"));
}

TEST(PacedPipe, EachPlantedFaultIsToldOnceAndAHealthyMachineNever) {
  const auto messages = [](const std::string& command, const std::string& scenario) {
    return PacedPipe(command, source_path("testdata/6.1/" + scenario + "/trace.kreel")).finish().err;
  };
  EXPECT_THAT(messages("lockup", "lockup-healthy"), Not(HasSubstr("warning at")));
  EXPECT_THAT(messages("diagnose", "lockup-soft"), HasSubstr("stuck in plant_preempt_off"));
  EXPECT_THAT(messages("lockup", "lockup-hung"), HasSubstr("was blocked in plant_"));
  EXPECT_THAT(messages("task-state -D --than 100ms", "task-state"), HasSubstr("s: Sleep in D: "));
  const std::string irq_off = messages("irq-off --than 250ms -i 100ms", "lockup-irq-off");
  const size_t first = irq_off.find("interrupts off in plant_irq_off");
  EXPECT_NE(first, std::string::npos);
  EXPECT_EQ(first, irq_off.rfind("interrupts off in plant_irq_off"));
}

TEST(PacedPipe, CtrlCGivesTheResultSoFarEvenIfTheWriterGoesOn) {
  TraceBuilder trace;
  PacedPipe pipe(kPacedCalls + "--json", write_calls(trace, {{9, 20ms}}));
  pipe.send_until(10s);
  ASSERT_TRUE(pipe.says("outlier at"));
  pipe.process().signal(SIGINT);
  const Outcome outcome = pipe.process().wait();
  EXPECT_EQ(Json::parse(outcome.out).at("count"), 10);
  EXPECT_THAT(outcome.err, HasSubstr("unfinished"));
}

TEST(PacedPipe, ASecondCtrlCEndsAtOnce) {
  TraceBuilder trace;
  PacedPipe pipe(kPacedCalls, write_calls(trace, {{9, 20ms}}));
  pipe.send_until(10s);
  ASSERT_TRUE(pipe.says("outlier at"));
  eventually([&] {
    pipe.process().signal(SIGINT);
    return read_file("/proc/" + std::to_string(pipe.process().pid()) + "/stat").find(") Z") !=
           std::string::npos;
  });
  const Outcome outcome = pipe.process().wait();
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_EQ(outcome.out, "");
}

// A terminal of 8 rows and 20 columns.
class Terminal {
 public:
  Terminal() : master_(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    const winsize size{8, 20};
    unlockpt(master_.get());
    ioctl(master_.get(), TIOCSWINSZ, &size);
  }

  std::string path() const { return ptsname(master_.get()); }
  // What was written after each move of the cursor to the top.
  std::vector<std::string> screens() {
    for (char byte = 0; read(master_.get(), &byte, 1) == 1;) text_ += byte;
    const std::string plain = std::regex_replace(text_, std::regex("\x1b\\[[JK]|\r"), "");
    const std::regex home("\x1b\\[H");
    return {std::sregex_token_iterator(plain.begin(), plain.end(), home, -1), std::sregex_token_iterator()};
  }

 private:
  UniqueFd master_;
  std::string text_;
};

TEST(PacedPipe, TopRedrawsWithinTheTerminalAndEndsWithTheWholeResult) {
  setenv("TERM", "xterm", 1);
  TraceBuilder trace;
  const std::string& path = write_calls(trace, {});
  Terminal terminal;
  PacedPipe pipe("top > " + terminal.path(), path);
  pipe.send_until(20s);
  ASSERT_TRUE(eventually([&] { return terminal.screens().size() > 15; }));
  const std::string screen = terminal.screens()[14];
  EXPECT_EQ(std::ranges::count(screen, '\n'), 7) << screen;
  for (const std::string_view line : split(screen, '\n')) EXPECT_LE(line.size(), 20) << screen;
  EXPECT_THAT(screen, HasSubstr("caller"));

  const std::string from_file = kreel({"top", path}).out;
  pipe.send_until(Duration::max());
  pipe.close();
  EXPECT_TRUE(eventually([&] { return terminal.screens().back() == from_file; }));
  EXPECT_EQ(PacedPipe("top", path).finish().out, from_file);
}

TEST(PacedPipe, SnapshotsThatCannotWorkAreRefusedAtTheStart) {
  for (const auto& [options, message] :
       {std::pair{"latency runqueue --snapshot", "chosen with --than"},
        {"lockup --after 1s", "need --snapshot"},
        {"lockup --snapshot --snapshot-dir /dev/null", "cannot write snapshots"}}) {
    EXPECT_THAT(shell(std::string("kreel ") + options + " -").err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace kreel::test
