#include "format/base/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <vector>

#include "format/base/error.h"
#include "format/base/printable.h"

namespace kreel {
namespace {

// Otherwise the next file opened takes the number, and messages are written into it. The stand-ins face the
// wrong way and close on exec, so they act as closed here and are closed for a command.
void occupy_closed_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

// The standard library reports a thread that cannot start with the bare text of EAGAIN.
std::string explain(const std::system_error& error) {
  if (error.code() != std::errc::resource_unavailable_try_again) return error.what();
  return "cannot start a thread; raise the limit on tasks (ulimit -u, or the cgroup's pids.max) or on "
         "address space (ulimit -v)";
}

}  // namespace

void print_message(std::string_view program, std::string_view message) {
  const std::string line = std::string(program) + ": " + printable_lines(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

int run_program(std::string_view program, int argc, char** argv,
                const std::function<int(std::span<const std::string>)>& body) {
  occupy_closed_standard_streams();
  try {
    return body(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const UsageError& error) {
    print_message(program, error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_message(program, "out of memory");
  } catch (const std::system_error& error) {
    print_message(program, explain(error));
  } catch (const std::exception& error) {
    print_message(program, error.what());
  }
  return 1;
}

}  // namespace kreel
