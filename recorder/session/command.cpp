#include "recorder/session/command.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "format/base/error.h"
#include "recorder/log/messages.h"

namespace kreel::recorder {
namespace {

// Waits for one byte on the channel, or exits if the recorder closes it. Sends back errno if exec fails.
[[noreturn]] void run_child(int channel, std::vector<char*>& argv, const sigset_t& mask,
                            bool stdout_to_stderr) {
  if (char go = 0; read(channel, &go, 1) != 1) _exit(0);
  if (stdout_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  execvp(argv[0], argv.data());
  const int code = errno;
  send(channel, &code, sizeof code, MSG_NOSIGNAL);
  _exit(127);
}

}  // namespace

Command::Command(std::vector<std::string> arguments, const sigset_t& signal_mask, bool stdout_to_stderr)
    : arguments_(std::move(arguments)) {
  std::vector<char*> argv;
  for (std::string& argument : arguments_) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw SystemError("socketpair");
  channel_.reset(ends[0]);
  const UniqueFd childs_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) throw SystemError("cannot start a process");
  if (pid_ > 0) return;
  channel_.reset();
  run_child(childs_end.get(), argv, signal_mask, stdout_to_stderr);
}

void Command::release() {
  int code = 0;
  if (send(channel_.get(), "", 1, MSG_NOSIGNAL) == 1) {
    read_some(channel_.get(), {reinterpret_cast<uint8_t*>(&code), sizeof code}, "the command's status");
  }
  channel_.reset();
  if (code == ENOENT && arguments_[0].find('/') == std::string::npos) {
    throw Error(fmt::format("cannot run '{}': command not found in PATH", arguments_[0]));
  }
  if (code != 0) throw SystemError(fmt::format("cannot run '{}'", arguments_[0]), code);
}

bool Command::has_exited() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.has_value();
}

int Command::end() {
  using namespace std::chrono_literals;
  constexpr auto kPatience = 5s;
  channel_.reset();
  if (has_exited()) return *status_;
  kill(pid_, SIGTERM);
  for (auto waited = 0ms; !has_exited() && waited < kPatience; waited += 5ms)
    std::this_thread::sleep_for(5ms);
  if (!status_) warn(fmt::format("the command (pid {}) did not end on SIGTERM, and still runs", pid_));
  if (!status_ || status_ == 128 + SIGTERM) status_ = 0;
  return *status_;
}

}  // namespace kreel::recorder
