#include "analyzer/replay/symbols/source_lines.h"

#include <dwarf.h>

#include <algorithm>

#include "analyzer/replay/symbols/missing_files.h"
#include "format/base/limits.h"

namespace kreel::analyzer {
namespace {

std::string function_name(Dwarf_Die& entry) {
  for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, kind, &attribute))) return name;
  }
  return "";
}

std::optional<uint64_t> number_of(Dwarf_Die& entry, unsigned kind) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&entry, kind, &attribute), &value) != 0) return std::nullopt;
  return value;
}

// Line 0 marks code that belongs to no line.
SourceFrame frame_at(const char* path, uint64_t line) {
  if (path == nullptr || line == 0) return {};
  return {.file = std::string(base_name(path)), .line = static_cast<uint32_t>(line)};
}

SourceFrame call_site(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Files* files = nullptr;
  const auto file = number_of(inlined, DW_AT_call_file);
  if (!file || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return frame_at(dwarf_filesrc(files, *file, nullptr, nullptr),
                  number_of(inlined, DW_AT_call_line).value_or(0));
}

// Outermost first.
std::vector<Dwarf_Die> inlined_at(Dwarf_Die scope, uint64_t address) {
  std::vector<Dwarf_Die> inlined;
  int status = dwarf_child(&scope, &scope);
  while (status == 0 && inlined.size() + 1 < limits::kInlineDepth) {
    const int tag = dwarf_tag(&scope);
    const bool is_inside =
        (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) && dwarf_haspc(&scope, address) > 0;
    if (is_inside && tag == DW_TAG_inlined_subroutine) inlined.push_back(scope);
    status = is_inside ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
  }
  return inlined;
}

}  // namespace

SourceLines::SourceLines(Dwarf* dwarf) {
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;)
    add_ranges(entry, units_);
  std::ranges::sort(units_, {}, &Range::start);
}

void SourceLines::add_ranges(Dwarf_Die& entry, Ranges& ranges) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    // The linker moves the ranges of code that it discards to 0 or 1.
    if (start > 1 && start < end) ranges.push_back({start, end, entry});
  }
}

// Definitions can lie inside namespaces, classes and other functions.
void SourceLines::add_functions(Dwarf_Die& parent, int depth, Ranges& ranges) {
  constexpr int kDeepest = 64;
  Dwarf_Die entry;
  for (int status = dwarf_child(&parent, &entry); status == 0; status = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram) add_ranges(entry, ranges);
    if (depth < kDeepest && tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
      add_functions(entry, depth + 1, ranges);
  }
}

Dwarf_Die* SourceLines::find(Ranges& ranges, uint64_t address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, &Range::start);
  return after != ranges.begin() && address < std::prev(after)->end ? &std::prev(after)->entry : nullptr;
}

SourceLines::Ranges& SourceLines::functions_of(Dwarf_Die& unit) {
  const auto [entry, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (is_new) {
    add_functions(unit, 0, entry->second);
    std::ranges::sort(entry->second, {}, &Range::start);
  }
  return entry->second;
}

std::vector<SourceFrame> SourceLines::at(uint64_t address) {
  Dwarf_Die* unit = find(units_, address);
  if (unit == nullptr) return {};
  std::vector<SourceFrame> frames(1);
  int number = 0;
  if (Dwarf_Line* line = dwarf_getsrc_die(unit, address); dwarf_lineno(line, &number) == 0)
    frames.back() = frame_at(dwarf_linesrc(line, nullptr, nullptr), static_cast<uint32_t>(number));

  const Dwarf_Die* function = find(functions_of(*unit), address);
  std::vector<Dwarf_Die> inlined =
      function != nullptr ? inlined_at(*function, address) : std::vector<Dwarf_Die>();
  for (; !inlined.empty(); inlined.pop_back()) {
    frames.back().inlined = function_name(inlined.back());
    frames.push_back(call_site(*unit, inlined.back()));
  }
  if (frames.size() == 1 && frames.back().file.empty()) frames.clear();
  return frames;
}

}  // namespace kreel::analyzer
