#include "recorder/sources/user_symbols/function_index.h"

#include <algorithm>
#include <utility>

#include "format/model/elf_names.h"

namespace kreel::recorder {

template <typename Visit>
void FunctionIndex::read_functions(int file, const ElfLayout& layout, Visit visit) const {
  constexpr uint32_t kMostName = (1U << 31) - 1;
  section_.for_each_function(file, [&](const ElfLayout::Function& function) {
    // Without a size, it is unknown which addresses belong to the function.
    if (function.size == 0 || function.name > kMostName) return;
    for (const ElfLayout::Segment& segment : layout.code) {
      const uint64_t into = function.address - segment.address;
      if (into >= segment.size || function.size > segment.size - into) continue;
      visit(Function{segment.offset + into, static_cast<uint32_t>(function.size), function.name & kMostName,
                     function.is_local});
      break;
    }
  });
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
  read_functions(file, layout, keep);
  if (functions_.size() < functions_.capacity() / 2) functions_.shrink_to_fit();
  std::ranges::sort(functions_, {}, &Function::address);
}

std::optional<Symbol> FunctionIndex::find(int file, uint64_t offset) const {
  const auto read_name = [&](const Function& function) { return section_.read_name(file, function.name); };
  const auto after = std::ranges::upper_bound(functions_, offset, {}, &Function::address);
  return choose_function(std::span(functions_.begin(), after), offset, read_name);
}

}  // namespace kreel::recorder
