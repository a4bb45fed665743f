// Where code comes from: modules, the places that they are mapped at, and the functions in them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kreel {

enum class ModuleKind : uint8_t { kernel, kernel_module, bpf, file, vdso, jit };

// Identifies one body of code in the whole trace: modules with equal keys have the same symbols at the same
// offsets. A file's key comes from its build id. A kernel module that is loaded again gets a new key.
enum class ModuleKey : uint64_t {};

// Hashes what identifies a module, such as its build id, or its name and load address.
ModuleKey make_module_key(std::string_view identity);

struct Module {
  ModuleKey key{};
  ModuleKind kind = ModuleKind::file;
  std::string name;      // a file's path; "kernel"; a kernel module's name, such as "ext4"
  std::string build_id;  // raw bytes; empty if unknown

  bool in_kernel() const { return kind <= ModuleKind::bpf; }
  bool operator==(const Module&) const = default;
};

// Addresses [start, end) map the module, starting at `offset`. For a file, that is a file offset.
struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  std::shared_ptr<const Module> module;

  bool contains(uint64_t address) const { return start <= address && address < end; }
  uint64_t offset_of(uint64_t address) const { return address - start + offset; }
};

// A process's executable mappings at one moment.
struct AddressSpace {
  // Different mappings must have different versions, because the writer uses this in its stack cache's key.
  uint64_t version = 0;
  std::vector<Mapping> mappings;  // sorted by start, and disjoint

  const Mapping* find(uint64_t address) const;
};

// One level of an instruction's source location. Each inlined call adds a level.
struct SourceFrame {
  std::string inlined;  // the inlined function, not demangled; empty at the level of the symbol itself
  std::string file;     // without its folder; empty if unknown
  uint32_t line = 0;

  bool operator==(const SourceFrame&) const = default;
};

// Covers offsets [start, start + size) of its module.
struct Symbol {
  uint64_t start = 0;
  uint64_t size = 0;
  // The mangled name. An empty name "withdraws" every name that the trace gives to these offsets, because
  // they held different code at different times.
  std::string name;
  // If known, the source of the instruction at offset start + place, innermost frame first.
  std::vector<SourceFrame> source;
  uint64_t place = 0;

  bool contains(uint64_t offset) const { return offset >= start && offset - start < size; }
  bool operator==(const Symbol&) const = default;
};

// The symbol's size in bytes, including its strings and source frames.
size_t memory_of(const Symbol& symbol);

// Resolves addresses. The recorder's implementation uses the running kernel, and a reader's only the trace. A
// result stays valid until the same function is called again.
class SymbolSource {
 public:
  virtual ~SymbolSource() = default;

  virtual const Mapping* kernel_mapping(uint64_t address) = 0;
  // The symbol that contains `offset`; never merely the nearest.
  virtual const Symbol* symbol(const Module& module, uint64_t offset) = 0;
  // The constant string at a kernel address, as listed in printk_formats.
  virtual std::optional<std::string_view> kernel_string(uint64_t address) = 0;
};

}  // namespace kreel
