#include "analyzer/live/stop_signals.h"

#include <sys/timerfd.h>

#include <atomic>

#include "format/base/error.h"
#include "format/base/read_clock.h"

namespace kreel::analyzer {
namespace {

// Signals often come in pairs, from a terminal and from a parent such as sudo or timeout.
constexpr int64_t kPairMilliseconds = 200;
constexpr itimerspec kGracePeriod{.it_value = {.tv_sec = 5}};

// Global, as a signal handler takes no context argument.
struct HandlerState {
  std::atomic<pid_t> recorder;
  std::atomic<int> timer;
  std::atomic<int64_t> first_signal;  // in milliseconds; 0 before it
} state;

void on_signal(int number) {
  const int saved_errno = errno;
  const int64_t now = read_clock(CLOCK_MONOTONIC) / std::chrono::milliseconds(1);
  if (int64_t first = 0; state.first_signal.compare_exchange_strong(first, now)) {
    state.recorder > 0 ? ::kill(state.recorder, SIGTERM)
                       : ::timerfd_settime(state.timer, 0, &kGracePeriod, nullptr);
  } else if (now - first > kPairMilliseconds) {
    ::signal(number, SIG_DFL);
    ::raise(number);
  }
  errno = saved_errno;
}

}  // namespace

StopSignals::StopSignals(std::optional<pid_t> recorder)
    : timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  if (!timer_) throw SystemError("cannot make a timer");
  state.recorder = recorder.value_or(0);
  state.timer = timer_.get();
  state.first_signal = 0;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    ::sigaction(kSignals[i], nullptr, &original_[i]);
    const bool is_under_nohup = kSignals[i] == SIGHUP && original_[i].sa_handler == SIG_IGN;
    if (!is_under_nohup) ::sigaction(kSignals[i], &action, nullptr);
  }
}

StopSignals::~StopSignals() {
  for (size_t i = 0; i < kSignals.size(); ++i) ::sigaction(kSignals[i], &original_[i], nullptr);
}

}  // namespace kreel::analyzer
