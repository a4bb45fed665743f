// Runs a virtual machine whose exits are known:
//   tiny_guest VCPUS OUTS CPUIDS HALTS [STALL_MS]
// Each virtual CPU has a thread. It writes to a port, runs CPUID and halts, each that many times, and then
// writes to the port once more to say that it is done; that exit has no entry. The last of the OUTS is
// answered STALL_MS late. Prints what it saw as KEY=VALUE lines.
#include <cstdio>

#ifdef __x86_64__
#include <fcntl.h>
#include <linux/kvm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

constexpr uint8_t kWorkPort = 0x10, kDonePort = 0x11;
constexpr size_t kMemory = 1 << 16;

int checked(int result, const char* action) {
  if (result >= 0) return result;
  std::perror(action);
  _exit(1);
}

// Real-mode code, without loops, so that each exit has an address of its own.
std::vector<uint8_t> make_code(long outs, long cpuids, long halts) {
  std::vector<uint8_t> code;
  while (outs-- > 0) code.insert(code.end(), {0xe6, kWorkPort});
  while (cpuids-- > 0) code.insert(code.end(), {0x0f, 0xa2});
  while (halts-- > 0) code.push_back(0xf4);
  code.insert(code.end(), {0xe6, kDonePort});
  return code;
}

void start_at_zero(int vcpu) {
  kvm_sregs segments{};
  checked(ioctl(vcpu, KVM_GET_SREGS, &segments), "KVM_GET_SREGS");
  segments.cs.base = segments.cs.selector = 0;
  checked(ioctl(vcpu, KVM_SET_SREGS, &segments), "KVM_SET_SREGS");
  const kvm_regs registers{.rflags = 2};
  checked(ioctl(vcpu, KVM_SET_REGS, &registers), "KVM_SET_REGS");
}

void run_vcpu(int kvm, int machine, int number, long all_outs, long stall_ms) {
  const int vcpu = checked(ioctl(machine, KVM_CREATE_VCPU, number), "KVM_CREATE_VCPU");
  const int size = checked(ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), "KVM_GET_VCPU_MMAP_SIZE");
  const auto* run = static_cast<kvm_run*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, vcpu, 0));
  start_at_zero(vcpu);
  long outs = 0, halts = 0;
  for (;;) {
    checked(ioctl(vcpu, KVM_RUN, 0), "KVM_RUN");
    if (run->exit_reason == KVM_EXIT_HLT) {
      ++halts;
    } else if (run->exit_reason != KVM_EXIT_IO) {
      std::fprintf(stderr, "unexpected exit %u\n", run->exit_reason);
      _exit(1);
    } else if (run->io.port == kDonePort) {
      break;
    } else if (++outs == all_outs) {
      std::this_thread::sleep_for(std::chrono::milliseconds(stall_ms));
    }
  }
  std::printf("vcpu%d.tid=%d\nvcpu%d.outs=%ld\nvcpu%d.halts=%ld\n", number, gettid(), number, outs, number,
              halts);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const std::vector<uint8_t> code = make_code(std::atol(argv[2]), std::atol(argv[3]), std::atol(argv[4]));
  if (code.size() > kMemory) return 2;
  const int kvm = checked(open("/dev/kvm", O_RDWR), "/dev/kvm");
  const int machine = checked(ioctl(kvm, KVM_CREATE_VM, 0), "KVM_CREATE_VM");
  void* memory = mmap(nullptr, kMemory, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::memcpy(memory, code.data(), code.size());
  const kvm_userspace_memory_region region{.memory_size = kMemory,
                                           .userspace_addr = reinterpret_cast<uintptr_t>(memory)};
  checked(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region), "KVM_SET_USER_MEMORY_REGION");
  std::printf("pid=%d\n", getpid());
  std::vector<std::jthread> threads;
  for (int number = 0; number < std::atoi(argv[1]); ++number)
    threads.emplace_back(run_vcpu, kvm, machine, number, std::atol(argv[2]),
                         argc > 5 ? std::atol(argv[5]) : 0);
}
#else
int main() {
  std::fputs("tiny_guest is x86 code\n", stderr);
  return 1;
}
#endif
