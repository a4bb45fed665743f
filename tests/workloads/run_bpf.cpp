// run_bpf [--await FILE] NAME...: for each name in turn, loads a BPF program of that name at the address of
// the one before, runs it for a while in a task of the same name, and unloads it. With --await it creates
// FILE.loaded after loading, and runs the program only once FILE exists.
#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <string>
#include <vector>

namespace {

int call_bpf(bpf_cmd command, bpf_attr& attr) {
  const long result = syscall(SYS_bpf, command, &attr, sizeof attr);
  if (result < 0) {
    std::perror("bpf");
    std::exit(1);
  }
  return static_cast<int>(result);
}

int load(const char* name, int seed) {
  std::vector<bpf_insn> code{{BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1000 + seed}};
  for (int i = 0; i < 300; ++i) code.push_back({BPF_ALU64 | BPF_DIV | BPF_K, BPF_REG_0, 0, 0, 3});
  code.push_back({BPF_JMP | BPF_EXIT, 0, 0, 0, 0});
  bpf_attr attr{};
  attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
  attr.insn_cnt = static_cast<uint32_t>(code.size());
  attr.insns = reinterpret_cast<uintptr_t>(code.data());
  attr.license = reinterpret_cast<uintptr_t>("MIT");
  std::strncpy(attr.prog_name, name, sizeof attr.prog_name - 1);
  return call_bpf(BPF_PROG_LOAD, attr);
}

int64_t address_of(int program) {
  int64_t address = 0;
  bpf_prog_info info{};
  info.nr_jited_ksyms = 1;
  info.jited_ksyms = reinterpret_cast<uintptr_t>(&address);
  bpf_attr attr{};
  attr.info = {static_cast<uint32_t>(program), sizeof info, reinterpret_cast<uintptr_t>(&info)};
  call_bpf(BPF_OBJ_GET_INFO_BY_FD, attr);
  return address;
}

void run(int program) {
  const std::array<char, 64> packet{};
  for (const clock_t end = clock() + CLOCKS_PER_SEC; clock() < end;) {
    bpf_attr attr{};
    attr.test.prog_fd = static_cast<uint32_t>(program);
    attr.test.data_in = reinterpret_cast<uintptr_t>(packet.data());
    attr.test.data_size_in = packet.size();
    attr.test.repeat = 1000;
    call_bpf(BPF_PROG_TEST_RUN, attr);
  }
}

// Returns false if a program does not get the address of the one before.
bool run_in_turn(std::span<char*> names, const std::string& signal) {
  int64_t before = 0;
  int seed = 0;
  for (const char* name : names) {
    const int program = load(name, ++seed);
    const int64_t address = address_of(program);
    // The kernel starts each program at a small random offset in its memory.
    const bool is_in_place = before == 0 || std::abs(address - before) < 256;
    if (is_in_place) {
      if (!signal.empty()) close(creat((signal + ".loaded").c_str(), 0600));
      while (!signal.empty() && access(signal.c_str(), F_OK) != 0) usleep(10000);
      prctl(PR_SET_NAME, name);
      run(program);
    }
    close(program);
    usleep(500000);  // The kernel frees a program a while after it is closed.
    if (!is_in_place) return false;
    before = address;
  }
  return true;
}

}  // namespace

int main(int count, char** words) {
  const std::string signal = count > 2 && std::strcmp(words[1], "--await") == 0 ? words[2] : "";
  const std::span names{words + (signal.empty() ? 1 : 3), words + count};
  // The kernel uses the lowest free address. If a lower one is freed meanwhile, start again from there.
  while (!run_in_turn(names, signal)) std::puts("a program got another address; starting again");
}
