#include "recorder/machine/bpf_programs.h"

#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "format/base/file.h"
#include "format/model/elf_names.h"

namespace kreel::recorder {
namespace {

// The kernel wants every byte that a command does not use to be 0.
template <typename Fill>
int call_bpf(bpf_cmd command, Fill fill, uint32_t* next_id = nullptr) {
  bpf_attr attr;
  std::memset(&attr, 0, sizeof attr);
  fill(attr);
  const auto result = static_cast<int>(syscall(SYS_bpf, command, &attr, sizeof attr));
  if (result == 0 && next_id != nullptr) *next_id = attr.next_id;
  return result;
}

// Names the functions as kallsyms does, as far as that is possible without the program's BTF.
void add_functions(uint32_t id, std::vector<Symbol>& functions) {
  constexpr uint32_t kMost = 257;  // the kernel's limit
  const UniqueFd program(call_bpf(BPF_PROG_GET_FD_BY_ID, [&](bpf_attr& attr) { attr.prog_id = id; }));
  std::array<uint64_t, kMost> addresses{};
  std::array<uint32_t, kMost> sizes{};
  std::array<std::array<char, BPF_TAG_SIZE>, kMost> tags{};
  bpf_prog_info info{};
  info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = kMost;
  info.jited_ksyms = reinterpret_cast<uintptr_t>(addresses.data());
  info.jited_func_lens = reinterpret_cast<uintptr_t>(sizes.data());
  info.prog_tags = reinterpret_cast<uintptr_t>(tags.data());
  const auto ask = [&](bpf_attr& attr) {
    attr.info = {static_cast<uint32_t>(program.get()), sizeof info, reinterpret_cast<uintptr_t>(&info)};
  };
  if (!program || call_bpf(BPF_OBJ_GET_INFO_BY_FD, ask) != 0) return;
  for (size_t i = 0; i < kMost && addresses[i] != 0 && sizes[i] != 0; ++i) {
    std::string name = "bpf_prog_" + build_id_text({tags[i].data(), tags[i].size()});
    if (i == 0 && info.name[0] != '\0')
      name += "_" + std::string(info.name, strnlen(info.name, sizeof info.name));
    functions.push_back({addresses[i], sizes[i], std::move(name)});
  }
}

}  // namespace

std::vector<Symbol> BpfPrograms::take_new() {
  std::vector<Symbol> functions;
  while (call_bpf(BPF_PROG_GET_NEXT_ID, [&](bpf_attr& attr) { attr.start_id = last_id_; }, &last_id_) == 0)
    add_functions(last_id_, functions);
  return functions;
}

}  // namespace kreel::recorder
