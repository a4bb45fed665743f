#include "recorder/threads/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "format/base/error.h"

namespace kreel::recorder {

Signals::Signals() {
  sigset_t mask;
  sigemptyset(&mask);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD}) sigaddset(&mask, number);
  // Under nohup, a hangup must not end the recording.
  if (struct sigaction action{}; sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
    sigaddset(&mask, SIGHUP);
  }
  // If SIGCHLD were ignored, the kernel would discard the command's exit status.
  signal(SIGCHLD, SIG_DFL);
  fd_.reset(signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) throw SystemError("cannot watch for signals");
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&mask, number);
  sigprocmask(SIG_BLOCK, &mask, &original_mask_);
}

std::optional<int> Signals::take() {
  signalfd_siginfo info{};
  if (read(fd_.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  return static_cast<int>(info.ssi_signo);
}

}  // namespace kreel::recorder
