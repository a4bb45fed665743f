#include "recorder/session/relay.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include <thread>

#include "format/base/error.h"
#include "format/base/file.h"

namespace kreel::recorder {

void stop_when_input_ends() {
  UniqueFd input(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  if (!input) throw SystemError("cannot watch standard input");
  dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  // The thread starts with all signals blocked, so that it takes none that the recorder polls for.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  std::thread([input = std::move(input)] {
    for (char byte = 0; read(input.get(), &byte, 1) > 0;) {
    }
    kill(getpid(), SIGTERM);
  }).detach();
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace kreel::recorder
