#include "recorder/sources/user_symbols/code_file.h"

#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format/base/regular_file.h"
#include "format/model/elf_names.h"
#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {
namespace {

std::optional<CodeFile> read_code(UniqueFd file) {
  if (!file) return std::nullopt;
  const FileStamp stamp = FileStamp::of(file.get());
  const auto elf = CheckedElf::open(file.get(), CheckedElf::Parts::small);
  if (!elf) return std::nullopt;
  return CodeFile{std::move(file), stamp, ElfLayout(*elf)};
}

// Inodes are reused, so without a build id the file must also be unmodified since it was mapped.
bool is_same(const CodeFile& code, const Module& module, const Sighting& sighting) {
  if (!module.build_id.empty()) return code.layout.build_id == module.build_id;
  return code.stamp.inode == sighting.inode && !is_stamped_since(code.stamp.modified_ns, sighting.unix_ns);
}

}  // namespace

std::optional<CodeFile> open_code(const Module& module, const Sighting& sighting) {
  if (!module.name.starts_with('/')) return std::nullopt;
  const std::string process = process_folder(sighting.pid);
  for (const std::string& path : {process + "/root" + module.name, module.name, process + "/exe",
                                  path_of_mapping(process, sighting.start, sighting.end)}) {
    if (auto code = read_code(open_regular_file(path)); code && is_same(*code, module, sighting)) return code;
  }
  return std::nullopt;
}

std::optional<CodeFile> open_debug_file(const CodeFile& code, Pid pid) {
  if (code.layout.build_id.empty()) return std::nullopt;
  const std::string name = std::string(kSystemDebugFolder) + debug_file_name(code.layout.build_id);
  for (const std::string& path : {name, process_folder(pid) + "/root" + name}) {
    auto debug = read_code(open_regular_file(path));
    if (!debug || debug->layout.build_id != code.layout.build_id || !debug->layout.symbols) continue;
    debug->layout.code = code.layout.code;
    return debug;
  }
  return std::nullopt;
}

std::optional<Sighting> find_sighting(const Module& module, Sighting earlier) {
  for (const Pid pid : list_processes()) {
    for (const MappedFile& file : read_mappings(pid)) {
      if (file.path != module.name && file.path != module.name + " (deleted)") continue;
      // If the first sighting was dropped, the inode is unknown, and the module's key identifies the file.
      if (earlier.inode == 0 && module_of(file, pid, {}).key == module.key) {
        earlier.inode = file.inode;
        earlier.unix_ns = file.seen_unix_ns;
      }
      earlier.pid = pid;
      earlier.start = file.start;
      earlier.end = file.end;
      if (open_code(module, earlier)) return earlier;
    }
  }
  return std::nullopt;
}

std::string_view vdso_image(const Module& module) {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr || module.key != make_module_key(sizeof(void*) == 8 ? "vdso 64" : "vdso 32"))
    return {};
  // The section headers come last.
  return {reinterpret_cast<const char*>(header),
          header->e_shoff + size_t{header->e_shnum} * header->e_shentsize};
}

std::optional<CodeFile> open_vdso(const Module& module) {
  const std::string_view image = vdso_image(module);
  UniqueFd copy(memfd_create("vdso", MFD_CLOEXEC));
  if (write(copy.get(), image.data(), image.size()) <= 0) return std::nullopt;
  return read_code(std::move(copy));
}

}  // namespace kreel::recorder
