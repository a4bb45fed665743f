// Sends known signals, and prints its pid and its worker thread's id. The process is named "sig-source".
//   SIGUSR1  7 to its child "sig-target", each handled before the next; then SIGTERM, which ends it
//   SIGUSR2  5 to its thread "sig-worker", which blocks them, so that 4 coalesce
//   SIGHUP   3 to itself, ignored
//   SIGALRM  1 from a timer's interrupt
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

extern "C" [[gnu::noinline]] void send_known_signal(pid_t pid, int number) {
  if (kill(pid, number) != 0) _exit(1);
}

namespace {

int replies[2];

void reply(int /*signal*/ = 0) {
  if (write(replies[1], "", 1) != 1) _exit(1);
}

void await_reply() {
  char byte = 0;
  if (read(replies[0], &byte, 1) != 1) _exit(1);
}

pid_t signal_a_child() {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_NAME, "sig-target");
    signal(SIGUSR1, reply);
    reply();
    while (true) pause();
  }
  await_reply();
  for (int i = 0; i < 7; ++i) {
    send_known_signal(child, SIGUSR1);
    await_reply();
  }
  send_known_signal(child, SIGTERM);
  waitpid(child, nullptr, 0);
  return child;
}

pid_t signal_a_thread() {
  static std::atomic<pid_t> tid;
  std::thread([] {
    prctl(PR_SET_NAME, "sig-worker");
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    tid = gettid();
    reply();
    while (true) pause();
  }).detach();
  await_reply();
  for (int i = 0; i < 5; ++i) syscall(SYS_tgkill, getpid(), tid.load(), SIGUSR2);
  return tid;
}

}  // namespace

int main() {
  prctl(PR_SET_NAME, "sig-source");
  if (pipe(replies) != 0) return 1;
  // Whoever started this may have blocked or ignored some.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  signal(SIGTERM, SIG_DFL);

  const pid_t child = signal_a_child();
  const pid_t worker = signal_a_thread();
  signal(SIGHUP, SIG_IGN);
  for (int i = 0; i < 3; ++i) send_known_signal(getpid(), SIGHUP);
  signal(SIGALRM, reply);
  const itimerval soon{.it_value = {.tv_usec = 20'000}};
  setitimer(ITIMER_REAL, &soon, nullptr);
  await_reply();
  std::printf("pid=%d\nchild=%d\nworker=%d\n", getpid(), child, worker);
}
