#include "format/base/program.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <vector>

#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel {
namespace {

// If a standard stream is closed, the next file opened would take its number and receive our messages. Each
// placeholder has the wrong access mode and closes on exec, so the stream still behaves as closed.
void occupy_closed_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

// Makes a closed pipe or the file size limit fail the write instead of killing the program, so that it can
// report the error and clean up. Unlike SIG_IGN, a handler is not inherited by commands that we start.
void survive_failed_writes() {
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = [](int /*number*/) {};
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

std::string explain(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  // When a thread cannot start, the standard library gives only the unhelpful text of EAGAIN.
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  if (system == nullptr || system->code() != std::errc::resource_unavailable_try_again) return error.what();
  return "cannot start a thread; raise the limit on tasks (ulimit -u, or the cgroup's pids.max) or on "
         "address space (ulimit -v)";
}

bool is_stdout_pipe_closed() {
  pollfd output{STDOUT_FILENO, POLLOUT};
  return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)) != 0;
}

void print_message(std::string_view program, std::string_view message) {
  const std::string line = std::string(program) + ": " + printable_lines(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

int run_program(std::string_view program, int argc, char** argv,
                const std::function<int(std::span<const std::string>)>& body) {
  occupy_closed_standard_streams();
  survive_failed_writes();
  try {
    const int status = body(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw SystemError("cannot write standard output", is_stdout_pipe_closed() ? EPIPE : errno);
    return status;
  } catch (const UsageError& error) {
    print_message(program, error.what());
    return 2;
  } catch (const SystemError& error) {
    if (error.code() == EPIPE && is_stdout_pipe_closed()) return 128 + SIGPIPE;
    print_message(program, error.what());
  } catch (const std::exception& error) {
    print_message(program, explain(error));
  }
  return 1;
}

}  // namespace kreel
