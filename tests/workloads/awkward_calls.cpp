// awkward_calls throw | refused COUNT | bulk COUNT | messages COUNT
//   throw     throws through known_thrower, and catches it
//   refused   makes COUNT calls of getppid that a seccomp filter refuses with EPERM, and as many of getsid
//             that it answers with 0
//   bulk      calls known_bulk_free with an array of COUNT pointers, behind which other words lie
//   messages  leaves COUNT messages of 100 bytes in a new System V queue
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <string>

extern "C" [[gnu::noinline]] void known_thrower() { throw std::runtime_error("planted"); }

extern "C" [[gnu::noinline]] void known_bulk_free(size_t count, const uint64_t* objects) {
  syscall(SYS_lseek, -1, count, objects);
}

namespace {

bool refuse_getppid() {
  std::array<sock_filter, 6> program{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getsid, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{program.size(), program.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string step = argc > 1 ? argv[1] : "";
  long count = argc > 2 ? std::atol(argv[2]) : 0;
  if (step == "throw") known_thrower();
  if (step == "refused") {
    if (!refuse_getppid()) return 1;
    while (count-- > 0) {
      syscall(SYS_getppid);
      syscall(SYS_getsid, 0);
    }
  }
  if (step == "messages") {
    const std::array<long, 16> message{1};
    for (const int queue = msgget(IPC_PRIVATE, 0600); count > 0; --count)
      msgsnd(queue, message.data(), 100, 0);
  }
  if (step == "bulk") {
    std::array<uint64_t, 64> objects{};
    std::iota(objects.begin(), objects.end(), 1);
    known_bulk_free(static_cast<size_t>(count), objects.data());
  }
} catch (const std::runtime_error&) {
  return 0;
}
