// A program, library, kernel or debug file on the analysing machine. "Addresses" here are those that it was
// linked at.
#pragma once

#include <elfutils/libdwfl.h>

#include "format/base/file.h"
#include "format/model/module.h"

namespace kreel::analyzer {

class ElfImage {
 public:
  // Null if it is not ELF. Throws an Error if it would take too much memory.
  static std::unique_ptr<ElfImage> open(UniqueFd file);

  bool has_dwarf() const { return has_section(".debug_info") || has_section(".zdebug_info"); }
  bool has_dwarf_strings() const { return has_section(".debug_str"); }
  bool has_symbol_table() const { return has_section(".symtab"); }
  // False for a separate debug file.
  bool has_code() const { return has_section(".text"); }

  // The address of `offset`, a file offset inside `mapping`. Empty if it cannot be known for certain.
  std::optional<uint64_t> address_of(const Mapping& mapping, uint64_t offset) const;

  // The symbol's `start` is an address, not a file offset.
  std::optional<Symbol> function_at(uint64_t address);
  // Nothing if several functions have the name.
  std::optional<Symbol> function_named(std::string_view name);

  // The address of a symbol of any type, such as "_text". Slow.
  std::optional<uint64_t> label_named(std::string_view name);

  // Each may be null, and lasts as long as the image.
  Dwarf* dwarf();
  Dwarf_CFI* exception_frames();

 private:
  struct Function {
    uint64_t address;
    uint64_t size;
    const char* name;
    bool is_local;
  };

  ElfImage() = default;
  bool has_section(std::string_view name) const;
  std::optional<uint64_t> address_without_offsets(const Mapping& mapping, uint64_t offset) const;
  void list_functions();

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::vector<std::string> sections_;  // those with contents
  std::vector<GElf_Phdr> segments_;    // those that are loaded
  bool has_listed_ = false;
  std::vector<Function> functions_;  // by address
  std::vector<const Function*> by_name_;
};

// The file's build id, or "". Faster than opening the file as an ElfImage.
std::string read_build_id(int file);

}  // namespace kreel::analyzer
