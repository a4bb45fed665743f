#include "recorder/user_symbols/function_index.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "format/model/elf_names.h"
#include "format/model/limits.h"

namespace kreel {

// In pieces, as libelf would hold the whole table, which can be larger than the recorder's budget.
template <typename Entry, typename Visit>
void FunctionIndex::read_functions(int file, const ElfLayout& layout, Visit visit) const {
  constexpr uint32_t kMostName = (1U << 31) - 1;
  std::array<Entry, 1024> piece;
  for (uint64_t done = 0; done < section_.count; done += piece.size()) {
    const size_t count = std::min<uint64_t>(piece.size(), section_.count - done);
    const auto place = static_cast<off_t>(section_.offset + done * sizeof(Entry));
    if (pread(file, piece.data(), count * sizeof(Entry), place) !=
        static_cast<ssize_t>(count * sizeof(Entry)))
      return;
    for (const Entry& entry : std::span(piece).first(count)) {
      const int type = ELF64_ST_TYPE(entry.st_info);
      // Without a size, nothing says which addresses are a function's.
      if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_size == 0) continue;
      if (entry.st_shndx == SHN_UNDEF || entry.st_name > kMostName) continue;
      for (const ElfLayout::Segment& segment : layout.code) {
        const uint64_t into = entry.st_value - segment.address;
        if (into >= segment.size || entry.st_size > segment.size - into) continue;
        visit(Function{segment.offset + into, static_cast<uint32_t>(entry.st_size), entry.st_name & kMostName,
                       ELF64_ST_BIND(entry.st_info) == STB_LOCAL});
        break;
      }
    }
  }
}

FunctionIndex::FunctionIndex(int file, const ElfLayout& layout, size_t max_bytes,
                             std::span<const uint64_t> offsets)
    : section_(*layout.symbols) {
  const size_t most = max_bytes / sizeof(Function);
  const auto is_unwanted = [&](const Function& function) {
    const auto next = std::ranges::lower_bound(offsets, function.address);
    return next == offsets.end() || *next - function.address >= function.size;
  };
  const auto keep = [&](const Function& function) {
    if (functions_.size() == most && std::exchange(is_whole_, false)) std::erase_if(functions_, is_unwanted);
    if (functions_.size() < most && (is_whole_ || !is_unwanted(function))) functions_.push_back(function);
  };
  functions_.reserve(std::min<uint64_t>(section_.count, most));
  section_.is_64_bit ? read_functions<Elf64_Sym>(file, layout, keep)
                     : read_functions<Elf32_Sym>(file, layout, keep);
  if (functions_.size() < functions_.capacity() / 2) functions_.shrink_to_fit();
  std::ranges::sort(functions_, {}, &Function::address);
}

std::optional<Symbol> FunctionIndex::find(int file, uint64_t offset) const {
  std::array<char, limits::kSymbolNameBytes> text;
  const auto read_name = [&](const Function& function) -> std::string_view {
    if (function.name >= section_.names_size) return {};
    const size_t most = std::min<uint64_t>(text.size(), section_.names_size - function.name);
    const ssize_t got =
        pread(file, text.data(), most, static_cast<off_t>(section_.names_offset + function.name));
    return {text.data(), got > 0 ? strnlen(text.data(), static_cast<size_t>(got)) : 0};
  };
  const auto after = std::ranges::upper_bound(functions_, offset, {}, &Function::address);
  return choose_function(std::span(functions_.begin(), after), offset, read_name);
}

}  // namespace kreel
