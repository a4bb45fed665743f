#include "recorder/sources/titles/titles.h"

#include <absl/container/flat_hash_map.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/file.h"
#include "format/base/strings.h"
#include "format/model/title_note.h"
#include "recorder/machine/clock.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostTitles = 2048, kReadsInRound = 256;
// A server's child sets its title just after the fork, and may change it at any time. So it is read again
// after a pause that doubles up to the longest.
constexpr Duration kShortestPause = 500ms, kLongestPause = 16s;

std::string read_title(Pid pid) {
  const UniqueFd file(open(fmt::format("/proc/{}/cmdline", raw(pid)).c_str(), O_RDONLY | O_CLOEXEC));
  std::string title(kLongestTitle, '\0');
  title.resize(static_cast<size_t>(std::max<ssize_t>(read(file.get(), title.data(), title.size()), 0)));
  std::ranges::replace(title, '\0', ' ');
  return std::string(trim(title));
}

class TitleRecorder final : public Extension {
 public:
  size_t memory_needed() const override { return kMostTitles * (sizeof(Process) + kLongestTitle); }
  void prepare(TraceInfo& info, WriterOptions& /*options*/) override {
    type_ = info.add_type(make_title_type());
  }
  Duration period() const override { return kShortestPause; }

  void on_task(const Task& task) override {
    if (raw(task.pid) <= 0) return;
    if (processes_.size() >= kMostTitles && !processes_.contains(task.pid)) return void(++missed_);
    Process& process = processes_[task.pid];
    const bool is_main = raw(task.tid) == raw(task.pid);
    if (is_main && (task.birth != process.task.birth || task.comm != process.task.comm)) process = {};
    if (is_main || process.task.pid == Pid::unknown) process.task = task;
    process.task.cgroup = nullptr;  // it may be freed before the note is written
    process.was_seen = true;
  }

  void run(TraceWriter& writer, Time now) override {
    if (worker_.is_busy()) return;
    collect(writer, now);
    ask(writer, now);
  }

  void settle(TraceWriter& writer, Time end) override {
    const Time deadline = now() + 100ms;
    if (!worker_.wait(deadline)) return;
    collect(writer, end);
    ask(writer, kEndOfTime - kLongestPause);
    if (worker_.wait(deadline)) collect(writer, end);
  }

  uint64_t take_missed_names() override { return std::exchange(missed_, 0); }

 private:
  struct Process {
    Task task;
    bool was_seen = false;  // since its title was last read
    Time due{};
    Duration pause = kShortestPause;
    std::string title;
    std::optional<uint32_t> segment;  // the one that has this title
  };
  using Titles = std::vector<std::pair<Task, std::string>>;

  // Reading a command line takes a lock that a hung thread of the process may hold forever.
  void ask(const TraceWriter& writer, Time now) {
    const Time clock = recorder::now();
    const bool is_crowded = processes_.size() > kMostTitles * 3 / 4;
    absl::erase_if(processes_, [&](const auto& entry) { return is_crowded && !entry.second.was_seen; });
    for (auto& [pid, process] : processes_) {
      const bool is_due = now >= process.due || process.segment != writer.segment();
      if (!process.was_seen || !is_due || asked_->size() == kReadsInRound) continue;
      asked_->emplace_back(process.task, "");
      process.was_seen = process.pause == kShortestPause;
      process.due = clock + std::exchange(process.pause, std::min(2 * process.pause, kLongestPause));
    }
    if (asked_->empty()) return;
    worker_.start([titles = asked_] {
      for (auto& [task, title] : *titles) title = read_title(task.pid);
    });
  }

  void collect(TraceWriter& writer, Time time) {
    for (const auto& [task, title] : std::exchange(*asked_, {})) {
      const auto found = processes_.find(task.pid);
      if (found == processes_.end() || found->second.task != task) continue;
      Process& process = found->second;
      const bool is_known = process.title == title && process.segment == writer.segment();
      process.title = title;
      process.segment = writer.segment();
      const uint64_t position = 0;
      const std::string_view text = title;
      if (!is_known && !title.empty())
        writer.add({time, Cpu::none, type_, &task, StackRef::none, {&position, &text}});
    }
  }

  TypeId type_{};
  absl::flat_hash_map<Pid, Process> processes_;
  uint64_t missed_ = 0;
  const std::shared_ptr<Titles> asked_ = std::make_shared<Titles>();  // the worker's while it is busy
  Worker worker_;
};

}  // namespace

std::unique_ptr<Extension> make_title_recorder() { return std::make_unique<TitleRecorder>(); }

}  // namespace kreel::recorder
