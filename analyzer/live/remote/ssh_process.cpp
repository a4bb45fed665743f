#include "analyzer/live/remote/ssh_process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make a pipe");
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }

  UniqueFd reader, writer;
};

}  // namespace

SshProcess::SshProcess(std::vector<std::string> command, const sigset_t& ignored, const sigset_t& mask) {
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  Pipe input, output, failure;
  pid_ = fork();
  if (pid_ < 0) throw SystemError("cannot start a process");
  if (pid_ == 0) {
    dup2(input.reader.get(), STDIN_FILENO);
    dup2(output.writer.get(), STDOUT_FILENO);
    for (int number = 1; number < NSIG; ++number) {
      if (sigismember(&ignored, number) == 1) signal(number, SIG_IGN);
    }
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execvp(argv[0], argv.data());
    const int code = errno;
    _exit(write(failure.writer.get(), &code, sizeof code) < 0 ? 126 : 127);
  }
  failure.writer.reset();
  if (int code = 0; read(failure.reader.get(), &code, sizeof code) > 0) {
    waitpid(pid_, nullptr, 0);
    throw SystemError("cannot run " + command[0] + ", which --ssh needs", code);
  }
  input_ = std::move(input.writer);
  output_ = std::move(output.reader);
}

std::optional<int> SshProcess::wait(std::chrono::milliseconds timeout) {
  constexpr std::chrono::milliseconds kStep(10);
  int status = 0;
  for (; waitpid(pid_, &status, WNOHANG) != pid_; timeout -= kStep) {
    if (timeout < kStep) return std::nullopt;
    std::this_thread::sleep_for(kStep);
  }
  pid_ = -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

SshProcess::~SshProcess() {
  if (pid_ < 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

}  // namespace kreel::analyzer
