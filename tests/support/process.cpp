#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "format/base/error.h"

namespace kreel::test {

Process::Process(const Arguments& arguments) {
  std::vector<char*> argv;
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, (output_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, 2, (output_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw SystemError("cannot run " + arguments[0], error);
}

Process::~Process() {
  if (pid_ < 0) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

std::string Process::out() const { return read_file(output_ / "out"); }

std::string Process::err() const { return read_file(output_ / "err"); }

Outcome Process::wait() {
  int status = 0;
  if (pid_ < 0 || ::waitpid(pid_, &status, 0) < 0) throw SystemError("cannot wait for a program");
  pid_ = -1;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err()};
}

Outcome run(const Arguments& arguments) { return Process(arguments).wait(); }

Outcome shell(const std::string& command) {
  return run({"bash", "-o", "pipefail", "-c", "PATH=$1:$2:$PATH; set --; " + command, "bash",
              program_path(""), workload_path("")});
}

Outcome kreel(Arguments arguments) {
  arguments.insert(arguments.begin(), program_path("kreel"));
  return run(arguments);
}

Outcome kreel_record(Arguments arguments) {
  arguments.insert(arguments.begin(), program_path("kreel-record"));
  return run(arguments);
}

bool is_refusal(const Outcome& outcome, std::string_view message) {
  return (outcome.status == 1 || outcome.status == 2) && outcome.err.find(message) != std::string::npos;
}

bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace kreel::test
