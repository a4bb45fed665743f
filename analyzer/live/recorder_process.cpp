#include "analyzer/live/recorder_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>

#include "analyzer/live/remote/remote_recording.h"
#include "format/base/error.h"
#include "format/base/program.h"

namespace kreel::analyzer {
namespace {

std::string own_folder() {
  std::array<char, PATH_MAX> path{};
  if (::readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) return "";
  const std::string_view own = path.data();
  return std::string(own.substr(0, own.rfind('/') + 1));
}

}  // namespace

int become_recorder(std::span<const std::string> arguments) {
  if (const auto request = parse_remote_request(arguments)) return record_remotely(*request);
  std::string name = "kreel-record";
  std::vector<std::string> words(arguments.begin(), arguments.end());
  std::vector<char*> argv{name.data()};
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  // Prefer the kreel-record that was built or installed beside this program to any on the PATH.
  if (const std::string folder = own_folder(); !folder.empty()) ::execv((folder + name).c_str(), argv.data());
  ::execvp(name.c_str(), argv.data());
  throw SystemError("cannot run kreel-record, which must be beside kreel or on the PATH");
}

RecorderProcess::RecorderProcess(std::span<const std::string> arguments) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make a pipe");
  trace_.reset(ends[0]);
  const UniqueFd recorders_end(ends[1]);
  // If SIGCHLD were ignored, the kernel would discard the child's exit status.
  ::signal(SIGCHLD, SIG_DFL);
  pid_ = ::fork();
  if (pid_ < 0) throw SystemError("cannot start the recorder");
  if (pid_ == 0) {
    trace_.reset();
    ::dup2(recorders_end.get(), STDOUT_FILENO);
    ::_exit(run_program("kreel", 0, nullptr, [&](auto /*none*/) { return become_recorder(arguments); }));
  }
}

RecorderProcess::~RecorderProcess() {
  stop();
  std::array<char, 16384> unwanted{};
  while (::read(trace_.get(), unwanted.data(), unwanted.size()) > 0) {
  }
  ::waitpid(pid_, nullptr, 0);
}

UniqueFd RecorderProcess::await_trace() const {
  pollfd trace{trace_.get(), POLLIN};
  while (::poll(&trace, 1, -1) < 0 && errno == EINTR) {
  }
  if ((trace.revents & POLLIN) != 0) return UniqueFd(::fcntl(trace_.get(), F_DUPFD_CLOEXEC, 0));
  constexpr int kBadUsage = 2;
  if (wait() == kBadUsage) throw UsageError("nothing was recorded");
  throw Error("nothing was recorded");
}

void RecorderProcess::stop() const { ::kill(pid_, SIGTERM); }

int RecorderProcess::wait() const {
  siginfo_t info{};
  if (::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOWAIT) != 0)
    throw SystemError("cannot wait for the recorder");
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

}  // namespace kreel::analyzer
