#include "format/system/events/c_types.h"

#include <algorithm>

#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr uint8_t kLong = 0;

struct TypeNames {
  uint8_t size;
  bool is_signed;
  std::string_view names;
};

// The first match wins, so "long" must come before "int" for "long int". In the kernel, char is unsigned.
constexpr TypeNames kTypes[] = {
    {8, false, " u64 uint64_t le64 be64 sector_t blkcnt_t dma_addr_t phys_addr_t gpa_t gfn_t "},
    {8, true, " s64 int64_t loff_t ktime_t time64_t "},
    {kLong, false, " size_t kernel_size_t ulong uintptr_t pgoff_t ino_t vm_flags_t cpumask_t "},
    {kLong, true, " long ssize_t off_t ptrdiff_t "},
    {2, false, " u16 uint16_t le16 be16 umode_t ushort "},
    {2, true, " short s16 int16_t "},
    {1, false, " char u8 uint8_t bool _Bool "},
    {1, true, " s8 int8_t "},
    {4, false, " u32 uint32_t le32 be32 uint gfp_t dev_t uid_t gid_t fmode_t blk_opf_t "},
    {4, true, " int signed unsigned s32 int32_t pid_t clockid_t enum "},
};

}  // namespace

IntegerType element_type(const Field& field) {
  return {is_integer_size(field.element_size) ? field.element_size : uint8_t{8}, field.is_signed};
}

std::optional<IntegerType> find_integer_type(std::string_view declaration, uint8_t long_size) {
  declaration = declaration.substr(0, declaration.find('['));
  if (declaration.find('*') != std::string_view::npos) return IntegerType{long_size, false};
  const std::vector<std::string_view> words = split(declaration, ' ');
  const auto count = [&](std::string_view word) { return std::ranges::count(words, word); };
  for (const TypeNames& type : kTypes) {
    for (std::string_view word : words) {
      if (word.starts_with("__")) word.remove_prefix(2);
      if (type.names.find(" " + std::string(word) + " ") == std::string_view::npos) continue;
      const uint8_t size = count("long") > 1 ? 8 : type.size == kLong ? long_size : type.size;
      return IntegerType{size, count("unsigned") == 0 && (type.is_signed || count("signed") > 0)};
    }
  }
  return std::nullopt;
}

uint8_t infer_long_size(const EventType& type) {
  // Trying two sizes for `long` reveals the types whose size depends on it. The value 1 is arbitrary.
  const auto follows_long = [](const Field& field) {
    return find_integer_type(field.c_type, 1) != find_integer_type(field.c_type, 8);
  };
  const bool is_narrow = std::ranges::any_of(type.fields, [&](const Field& field) {
    return !field.holds_text() && field.element_size == 4 && follows_long(field);
  });
  return is_narrow ? 4 : 8;
}

uint64_t read_integer(std::string_view bytes, size_t size) {
  uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), std::min(size, sizeof value));
  return value;
}

}  // namespace kreel
