#include "analyzer/live/remote/remote_recording.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>

#include "analyzer/live/remote/frame_splitter.h"
#include "analyzer/live/remote/ssh_process.h"
#include "format/base/program.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/file/write/file_sink.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A terminal and a parent often both send a signal. Only one that comes this much later aborts the wait.
constexpr auto kRepeatedSignalDelay = 2s;
constexpr auto kSyncEvery = 250ms;
// Time for ssh to forward the recorder's last messages.
constexpr auto kSshExitTimeout = 2s;

// If `bytes` end with the exit line (see kExitLine), removes it and returns the exit status.
std::optional<int> take_exit_status(ByteSpan& bytes) {
  const std::string_view text = as_text(bytes);
  const size_t at =
      text.find(kExitLine, text.size() - std::min(text.size(), kExitLine.size() + sizeof "255"));
  if (at == std::string_view::npos || !text.ends_with('\n')) return std::nullopt;
  const auto status = to_integer<int>(trim(text.substr(at + kExitLine.size())));
  if (status) bytes = bytes.first(at);
  return status;
}

struct StopSignalFd {
  StopSignalFd() {
    sigemptyset(&set);
    for (const int number : {SIGINT, SIGTERM}) sigaddset(&set, number);
    // Under nohup, a hangup must not end the recording.
    if (struct sigaction action{}; sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&set, SIGHUP);
    fd.reset(signalfd(-1, &set, SFD_CLOEXEC));
    if (!fd) throw SystemError("cannot watch for signals");
    sigset_t blocked = set;
    for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&blocked, number);
    sigprocmask(SIG_BLOCK, &blocked, &original_mask);
    signal(SIGCHLD, SIG_DFL);
  }

  sigset_t set{}, original_mask{};
  UniqueFd fd;
};

class RemoteRecording {
 public:
  explicit RemoteRecording(const RemoteRequest& request)
      : request_(request),
        file_(open_trace_file(request.output, request.wraps)),
        reserve_(request.max_size ? 0 : file_->reserve(request.min_free)),
        sink_(*file_, request.wraps ? request.max_size : std::nullopt),
        splitter_(sink_),
        ssh_(request.ssh_command, signals_.set, signals_.original_mask) {}

  int run() {
    while (!status_ && step()) {
    }
    file_->sync();
    const std::optional<int> ssh_status = ssh_.wait(kSshExitTimeout);
    return conclude(status_ ? status_ : ssh_status);
  }

 private:
  // Returns false once the output of ssh has ended.
  bool step() {
    std::array<pollfd, 2> watched{{{ssh_.output(), POLLIN}, {signals_.fd.get(), POLLIN}}};
    poll(watched.data(), watched.size(), static_cast<int>(kSyncEvery / 1ms));
    if (watched[1].revents != 0) handle_signal();
    if (watched[0].revents != 0 && !receive()) return false;
    if (stop_asked_ && !splitter_.has_frames() && Clock::now() - *stop_asked_ > kRepeatedSignalDelay)
      throw Error("interrupted before the recording began");
    if (has_unsynced_ && Clock::now() - synced_ >= kSyncEvery) {
      file_->sync();
      synced_ = Clock::now();
      has_unsynced_ = false;
    }
    return true;
  }

  bool receive() {
    const size_t size = read_some(ssh_.output(), buffer_, "the output of ssh");
    const bool had_frames = splitter_.has_frames();
    ByteSpan bytes = ByteSpan(buffer_).first(size);
    status_ = take_exit_status(bytes);
    splitter_.add(bytes);
    has_unsynced_ = true;
    if (!had_frames && splitter_.has_frames() && !request_.ready_file.empty())
      open_file(request_.ready_file, O_WRONLY | O_CREAT, 0644);
    if (const auto disk = reserve_ > 0 ? file_->disk() : std::nullopt; disk && disk->free < reserve_) {
      is_disk_full_ = true;
      ssh_.close_input();
    }
    return size > 0;
  }

  void handle_signal() {
    signalfd_siginfo info{};
    if (read(signals_.fd.get(), &info, sizeof info) < 0) return;
    if (stop_asked_ && Clock::now() - *stop_asked_ > kRepeatedSignalDelay)
      throw Error("giving up; the trace lacks its end, but can still be read");
    if (!stop_asked_) stop_asked_ = Clock::now();
    ssh_.close_input();
  }

  int conclude(std::optional<int> status) const {
    if (!splitter_.has_frames()) explain_no_trace(status);
    if (!splitter_.has_ended()) {
      throw Error(
          fmt::format("the recorder on {}, or the connection to it, ended early; {} lacks its end, but can "
                      "still be read",
                      request_.host, file_->name()));
    }
    if (is_disk_full_) throw file_->reserve_reached(reserve_);
    if (!request_.quiet)
      print_message("kreel", fmt::format("wrote {} to {}", format_size(sink_.size()), file_->name()));
    if (!status)
      print_message("kreel", "warning: the connection stayed open, so the recorder's status is unknown");
    return status.value_or(0);
  }

  // ssh or the recorder has already said what went wrong.
  [[noreturn]] void explain_no_trace(std::optional<int> status) const {
    constexpr int kUsage = 2, kNotFound = 127, kSshFailed = 255;
    const std::string nothing = "nothing was recorded on " + request_.host;
    if (status == kUsage) throw UsageError(nothing);
    if (status == kSshFailed) throw Error(nothing + ", as ssh failed");
    if (status == kNotFound)
      throw Error(nothing + "; copy kreel-record there, and name it with --remote-recorder");
    throw Error(stop_asked_ ? "interrupted before the recording began" : nothing);
  }

  const RemoteRequest& request_;
  // Opened before signals are blocked: opening a FIFO waits for a reader, and Ctrl-C must work meanwhile.
  const std::unique_ptr<TraceFile> file_;
  const uint64_t reserve_;
  FileSink sink_;
  FrameSplitter splitter_;
  StopSignalFd signals_;
  SshProcess ssh_;

  Bytes buffer_ = Bytes(size_t{256} << 10);
  std::optional<Clock::time_point> stop_asked_;
  std::optional<int> status_;
  Clock::time_point synced_;
  bool has_unsynced_ = false;
  bool is_disk_full_ = false;
};

}  // namespace

int record_remotely(const RemoteRequest& request) { return RemoteRecording(request).run(); }

}  // namespace kreel::analyzer
