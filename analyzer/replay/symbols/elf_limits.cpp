#include "analyzer/replay/symbols/elf_limits.h"

#include <fmt/core.h>
#include <lzma.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/file.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr uint64_t kAlwaysAllowed = uint64_t{64} << 20;
constexpr uint64_t kTimesStored = 16;
constexpr uint64_t kMostInflated = uint64_t{1} << 30;

void require_small_sections(int file, const CheckedElf& elf) {
  struct stat status{};
  if (fstat(file, &status) != 0) throw SystemError("cannot measure it");
  const auto length = static_cast<uint64_t>(status.st_size);
  // A sparse file takes less space than its length. Some file systems report no blocks at all.
  const uint64_t stored =
      status.st_blocks > 0 ? std::min(length, static_cast<uint64_t>(status.st_blocks) * 512) : length;
  uint64_t loaded = 0, packed = 0, inflated = 0;
  for (const CheckedElf::Section& section : elf.sections()) {
    const uint64_t size = std::min(elf.loaded_size(section), uint64_t{1} << 46);
    loaded += size;
    if (size <= section.header.sh_size) continue;
    packed += section.header.sh_size;
    inflated += size;
  }
  const auto require = [](uint64_t needed, uint64_t allowed) {
    if (needed > allowed)
      throw Error(fmt::format("its sections would take {}, and its limit is {}", format_size(needed),
                              format_size(allowed)));
  };
  require(std::max(loaded, length), kAlwaysAllowed + kTimesStored * stored);
  require(inflated, std::min(kAlwaysAllowed + kTimesStored * packed, kMostInflated));
}

// .gnu_debugdata is an xz-compressed ELF file with a stripped program's function names. Its size is known
// only after decompressing it.
void require_small_debug_data(const CheckedElf& elf, const CheckedElf::Section& section) {
  const Bytes packed = elf.read(section, kAlwaysAllowed);
  const auto inflated = std::make_unique_for_overwrite<uint8_t[]>(kAlwaysAllowed);
  uint64_t memory = 2 * kAlwaysAllowed;
  size_t read = 0, size = 0;
  if (lzma_stream_buffer_decode(&memory, 0, nullptr, packed.data(), &read, packed.size(), inflated.get(),
                                &size, kAlwaysAllowed) != LZMA_OK)
    throw Error(
        fmt::format("its {} is damaged, or larger than {}", section.name, format_size(kAlwaysAllowed)));
  const UniqueFd copy(memfd_create("debugdata", MFD_CLOEXEC));
  write_all(copy.get(), {inflated.get(), size}, "a copy of " + section.name);
  const auto inner = CheckedElf::open(copy.get(), CheckedElf::Parts::all);
  if (!inner) throw Error(fmt::format("its {} is not an ELF file", section.name));
  uint64_t loaded = 0;
  for (const CheckedElf::Section& part : inner->sections())
    loaded += std::min(inner->loaded_size(part), kAlwaysAllowed + 1);
  if (loaded > kAlwaysAllowed)
    throw Error(fmt::format("its {} is larger than {}", section.name, format_size(kAlwaysAllowed)));
}

}  // namespace

void require_bounded_contents(int file, const CheckedElf& elf) {
  require_small_sections(file, elf);
  // libdw uses the first section of this name.
  const auto debug_data = std::ranges::find(elf.sections(), ".gnu_debugdata", &CheckedElf::Section::name);
  if (debug_data != elf.sections().end() && debug_data->header.sh_type != SHT_NOBITS)
    require_small_debug_data(elf, *debug_data);
}

}  // namespace kreel::analyzer
