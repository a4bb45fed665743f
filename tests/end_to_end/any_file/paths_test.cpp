// No text in a trace makes a command write a file, run a program or wait.
#include <fcntl.h>

#include "distortion.h"
#include "format/base/file.h"
#include "uses.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint64_t kCodeSize = uint64_t{1} << 20;

class Paths : public InFolder {
 protected:
  // Whatever opens the one waits, and so does whatever reads the other.
  void SetUp() override {
    ASSERT_EQ(here("mkdir work; mkfifo fifo fifo.debug silent").status, 0);
    silent_ = open_file(folder / "silent", O_RDWR);
    for (const std::string& text : texts) {
      const uint64_t start = (mappings_.size() + 1) * kCodeSize;
      for (const ModuleKind kind : {ModuleKind::file, ModuleKind::kernel_module, ModuleKind::jit}) {
        const Module module{ModuleKey{mappings_.size()}, kind, text, "/../../made\n" + text.substr(0, 8)};
        mappings_.push_back({start, start + kCodeSize, 0, std::make_shared<const Module>(module)});
      }
    }
  }

  const std::string& next_text() { return texts[turn_++ % texts.size()]; }

  void distort(TraceInfo& info) {
    info.host = info.kernel_release = info.wall_clock.zone = folder / "fifo";
    info.command_line = texts;
    for (const std::string& text : texts) {
      EventType type{.name = text, .print_format = text, .selector = text, .filter = text};
      type.add_field({.name = text, .c_type = text});
      info.add_type(std::move(type));
    }
  }

  void distort(DistortedEvent& event) {
    event.task.comm = Comm(texts[static_cast<uint32_t>(raw(event.task.tid)) % texts.size()]);
    for (const Field& field : event.type.fields) {
      if (field.kind == FieldKind::string) event.texts[event.numbers[field.slot]] = next_text();
    }
    const Mapping& mapping = mappings_[stacks_++ % mappings_.size()];
    event.stack.push_back({mapping.start + 1, &mapping, LocationKind::user_return});
  }

  const std::vector<std::string> texts{folder / "fifo",
                                       folder / "made",
                                       "../made",
                                       "/../fifo",
                                       "/dev/stdin",
                                       "/proc/self/fd/0",
                                       "/dev/zero",
                                       "$(touch made)",
                                       "`touch made`",
                                       "|touch made",
                                       "\"); ATTACH 'made' AS made; CREATE TABLE made.t(a); --",
                                       "\"]] os.execute('touch made') --",
                                       "<img src='" + folder / "fifo" + "'>"};

 private:
  UniqueFd silent_;
  std::vector<Mapping> mappings_;
  size_t turn_ = 0, stacks_ = 0;
};

TEST_F(Paths, InEveryTextOfATraceTheyStayText) {
  const Distortion distortion{.of_info = [this](TraceInfo& info) { distort(info); },
                              .of_event = [this](DistortedEvent& event) { distort(event); }};
  std::map<std::string, std::string> copies;
  for (const Use& use : all_uses()) {
    if (!use.reads_trace()) continue;
    const auto [copy, is_new] = copies.try_emplace(use.trace, home / std::to_string(copies.size()));
    if (is_new) write_distorted(use.trace, distortion, copy->second);
    const Outcome outcome =
        here("cd work; timeout 300 " + use.line(copy->second, "/dev/null") + " <../silent >/dev/null");
    EXPECT_EQ(outcome.status, 0) << use.line(use.trace) << ": " << outcome.err;
  }
  const Outcome searched =
      here("cd work; timeout 300 kreel trace --sysroot . --symbols .. '" + home / "0" + "' <../silent");
  EXPECT_EQ(searched.status, 0);
  EXPECT_THAT(searched.out, HasSubstr("fifo+0x1"));
  EXPECT_THAT(files(), ElementsAre("fifo", "fifo.debug", "silent", "work"));
  EXPECT_EQ(here("ls -A work").out, "");
}

TEST_F(Paths, AProgramThatATraceNamesIsReadAndNeverReplaced) {
  const Outcome made =
      here("cp \"$(command -v known_calls)\" program; readelf -n program | sed -n 's/.*Build ID: //p'");
  ASSERT_GT(made.out.size(), 16) << made.err;
  std::string build_id;
  for (size_t i = 0; i + 1 < made.out.size(); i += 2)
    build_id += static_cast<char>(std::stoi(made.out.substr(i, 2), nullptr, 16));
  const Module module{ModuleKey{1}, ModuleKind::file, folder / "program", build_id};
  const Mapping mapping{0, kCodeSize, 0, std::make_shared<const Module>(module)};
  const auto add_frame = [&](DistortedEvent& event) { event.stack = {{1, &mapping, LocationKind::user}}; };
  write_distorted(source_path("testdata/6.1/lockup-soft/trace.kreel"), {.of_event = add_frame},
                  folder / "trace");
  for (const std::string command : {"symbolize", "flame", "report", "export --format csv"})
    expect_one_line(here("kreel " + command + " -o program trace"), 2, "program is being read");
  EXPECT_EQ(here("cmp program \"$(command -v known_calls)\"").status, 0);
}

TEST_F(Paths, AFifoInAPerfDataFolderIsNotOpened) {
  const auto import = std::ranges::find(all_uses(), "kreel import", &Use::command);
  here("cp '" + import->trace + "' work/data; mv fifo work/data.0");
  expect_one_line(here("timeout 300 kreel info work"), 1, "data.0 is not a regular file");
  expect_one_line(here("mv work/data.0 work/data; timeout 300 kreel info work"), 1, "work is a directory");
}

}  // namespace
}  // namespace kreel::test
