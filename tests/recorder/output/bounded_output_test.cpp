// Outputs under data and descriptions that a kernel would not readily give.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>

#include "format/base/error.h"
#include "format/file/read/trace_reader.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/output/output.h"
#include "support/numbered_events.h"
#include "support/paths.h"

namespace kreel::test {

using namespace recorder;

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint64_t kSize = 128 << 10;

uint64_t size_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_size : 0;
}

// Records numbered events of noise into an output, and calls `after_frame` with what each frame brought.
class Recorder final : private FrameSink {
 public:
  explicit Recorder(const OutputOptions& options, size_t description_bytes = 0)
      : output(open_output(options)) {
    EventType type{.name = "test:noise"};
    type.add_field({.name = "number"});
    type.add_field({.name = "noise", .kind = FieldKind::bytes, .element_size = 1});
    TraceInfo info{.host = noise(description_bytes)};
    info.add_type(type);
    output->expect(info);
    WriterOptions shape;
    output->shape(shape);
    writer.emplace(static_cast<FrameSink&>(*this), info, shape);
  }

  void add(size_t count, size_t noise_bytes) {
    for (size_t i = 0; i < count; ++i) {
      const std::string bytes = noise(noise_bytes);
      const std::string_view text = bytes;
      const std::array<uint64_t, 2> values{++added, 0};
      const Task task;
      writer->advance(time());
      writer->add({time(), Cpu{0}, TypeId{0}, &task, StackRef::none, {values.data(), &text}});
    }
  }

  void finish() { writer->finish(time()); }
  Time time() const { return time_from_ns(static_cast<int64_t>(added) * 1000); }

  std::unique_ptr<Output> output;
  std::optional<TraceWriter> writer;
  std::function<void()> after_frame = [] {};
  uint64_t added = 0;
  uint64_t written = 0;
  std::vector<std::pair<uint64_t, size_t>> frames;  // how many events came before each, and its size

 private:
  std::string noise(size_t size) {
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  void begin(const FileHeader& header) override { output->begin(header); }
  void write(const FrameHeader& header, ByteSpan frame) override {
    output->write(header, frame);
    frames.emplace_back(written, frame.size());
    written += header.sample_count;
    after_frame();
  }

  std::mt19937 random_;
};

class BoundedOutput : public testing::Test {
 protected:
  TempDir folder;
  std::string path = folder / "t.kreel";
};

// The bytes of noise in each event, and in the description.
class Ring : public BoundedOutput, public testing::WithParamInterface<std::pair<size_t, size_t>> {};

TEST_P(Ring, AfterEveryFrameItIsWithinItsSizeAndMostOfItIsTheNewestEvents) {
  const auto [noise_bytes, description_bytes] = GetParam();
  Recorder recorder({.path = path, .max_size = kSize}, description_bytes);
  uint64_t total = 0;
  recorder.after_frame = [&] {
    total += recorder.frames.back().second;
    ASSERT_LE(size_of(path), kSize);
    const NumberedEvents held = read_numbered_events(path, "number");
    ASSERT_EQ(held.last, recorder.written);
    ASSERT_EQ(held.missing + held.status.damage_count, 0U);
    uint64_t readable = 0;
    for (const auto& [before, size] : recorder.frames) readable += before + 1 >= held.first ? size : 0;
    ASSERT_GE(readable, std::min(total, kSize * 55 / 100));
  };
  while (total < 4 * kSize && !HasFatalFailure()) recorder.add(1, noise_bytes);
  recorder.finish();
  EXPECT_TRUE(read_numbered_events(path, "number").status.complete);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Ring,
                         testing::Values(std::pair(8, 0), std::pair(1000, 0), std::pair(8000, 0),
                                         std::pair(100, 11'000), std::pair(8000, 11'000)));

TEST_F(BoundedOutput, WhatARingOverwritesUnderItsReaderIsDamageWithinTheTrace) {
  // A smaller ring is copied when it is opened.
  Recorder recorder({.path = path, .max_size = 20 << 20});
  recorder.add(3000, 8000);
  // The last segment has no events yet, and so no times.
  recorder.writer->close_segment();
  recorder.writer->add_symbol({}, {0, 1, "late"});
  recorder.writer->flush();
  const TraceReader reader(open_file(path, O_RDONLY), path);
  recorder.add(3000, 8000);
  size_t damaged = 0;
  for (Cursor cursor = reader.read({}); const auto step = cursor.next();) {
    if (step->gap == nullptr) continue;
    damaged += step->gap->reason == GapReason::damaged;
    EXPECT_GE(step->gap->begin, reader.status().begin);
  }
  EXPECT_GT(damaged, 0U);
}

TEST_F(BoundedOutput, ARingTooSmallForItsDescriptionIsRefusedAndReplacesNothing) {
  write_file(path, "older");
  EXPECT_THAT([&] { Recorder({.path = path, .max_size = kSize}, 20'000); },
              ThrowsMessage<UsageError>(HasSubstr("give at least")));
  EXPECT_EQ(read_file(path), "older");
  EXPECT_THAT(list_folder(folder.path()), ElementsAre("t.kreel"));
}

TEST_F(BoundedOutput, AnEventAsLargeAsTheRingIsAnErrorThatCostsNoOther) {
  Recorder recorder({.path = path, .max_size = kSize});
  recorder.add(1000, 500);
  recorder.writer->flush();
  EXPECT_THAT([&] { recorder.add(1, kSize); }, ThrowsMessage<Error>(HasSubstr("--max-size")));
  EXPECT_EQ(read_numbered_events(path, "number").last, 1000U);
}

TEST_F(BoundedOutput, StoppingWhenFullLeavesAFinishedTraceOfTheOldestEvents) {
  for (const size_t noise_bytes : {8, 333, 8000}) {
    Recorder recorder({.path = path, .max_size = kSize, .when_full = WhenFull::stop});
    recorder.add(3 * kSize / noise_bytes, noise_bytes);
    recorder.writer->add_symbol({.key = ModuleKey{1}}, {0, 1, "late"});
    recorder.finish();
    const NumberedEvents held = read_numbered_events(path, "number");
    EXPECT_THAT(size_of(path), testing::AllOf(testing::Le(kSize), testing::Gt(kSize * 3 / 4)));
    EXPECT_EQ(held.first, 1U);
    EXPECT_EQ(held.missing + held.status.damage_count, 0U);
    EXPECT_TRUE(held.status.complete);
    EXPECT_EQ(held.count + held.lost, recorder.added);
    EXPECT_EQ(held.status.end, recorder.time());
    EXPECT_TRUE(recorder.output->stop_reason());
  }
}

class Folder : public testing::Test {
 protected:
  // Fills a ring, and returns its file's path.
  std::string start(bool crashes = false) {
    Recorder recorder({.max_size = kSize, .folder = folder.path(), .max_total = total});
    recorder.after_frame = [&] {
      uint64_t used = 0;
      for (const std::string& name : list_folder(folder.path())) used += size_of(folder / name);
      ASSERT_LE(used, total);
    };
    recorder.add(150, 1000);
    if (!crashes) recorder.finish();
    return recorder.output->name();
  }

  TempDir folder;
  uint64_t total = 4 * kSize;
};

TEST_F(Folder, TheFileOfACrashOutlivesThreeMoreCrashesAtTheLeastTotal) {
  for (int i = 0; i < 5; ++i) start(true);
  const std::string crashed = start(true);
  const std::string content = read_file(crashed);
  for (int i = 0; i < 3; ++i) start(true);
  EXPECT_THAT(crashed, testing::EndsWith(".unfinished.kreel"));
  EXPECT_EQ(read_file(crashed), content);
}

TEST_F(Folder, FinishedFilesGoBeforeThatOfACrashAndOtherFilesNever) {
  total = 6 * kSize;
  write_file(folder / "kreel-notes.kreel", "mine");
  const std::string crashed = start(true), finished = start();
  EXPECT_GT(size_of(finished), 0U);
  for (int i = 0; i < 12; ++i) start();
  EXPECT_GT(read_numbered_events(crashed, "number").count, 0U);
  EXPECT_EQ(size_of(finished), 0U);
  EXPECT_EQ(read_file(folder / "kreel-notes.kreel"), "mine");
}

TEST_F(Folder, AStartThatFailsRemovesNothing) {
  for (int i = 0; i < 5; ++i) start();
  const auto before = list_folder(folder.path());
  EXPECT_THROW(Recorder({.max_size = kSize, .folder = folder.path(), .max_total = total}, 20'000),
               UsageError);
  EXPECT_THAT(list_folder(folder.path()), testing::UnorderedElementsAreArray(before));
}

TEST_F(Folder, ASecondRecorderAndTooSmallATotalAreRefused) {
  const Recorder first({.folder = folder.path()});
  EXPECT_THAT([&] { start(); }, ThrowsMessage<Error>(HasSubstr("another recorder")));
  total = 3 * kSize;
  EXPECT_THAT([&] { start(); }, ThrowsMessage<UsageError>(HasSubstr("--max-total")));
}

}  // namespace
}  // namespace kreel::test
