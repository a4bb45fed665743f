#include "analyzer/models/kernel/syscall_names.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/syscall_tables.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

std::string_view table_of(std::string_view architecture) {
  if (architecture == "x86_64") return syscall_tables::kAmd64;
  if (architecture.starts_with('i') && architecture.ends_with("86")) return syscall_tables::kI386;
  for (const std::string_view generic : {"aarch64", "arm64", "riscv64", "loongarch64"}) {
    if (architecture.starts_with(generic)) return syscall_tables::kGeneric;
  }
  return architecture.starts_with("arm") ? syscall_tables::kArm : "";
}

std::string_view look_up(std::string_view table, int64_t wanted) {
  int64_t number = 0;
  for (const std::string_view word : split(table, ' ')) {
    if (const auto next = to_integer<int64_t>(word)) {
      number = *next;
    } else if (number++ == wanted) {
      return word;
    }
  }
  return "";
}

}  // namespace

bool knows_syscalls_of(std::string_view architecture) { return !table_of(architecture).empty(); }

std::string_view architecture_of_32_bit(std::string_view architecture) {
  if (architecture == "x86_64") return "i386";
  if (architecture == "aarch64" || architecture == "arm64") return "arm";
  return architecture.find("64") == std::string_view::npos ? architecture : "";
}

std::string syscall_name(std::string_view architecture, int64_t number) {
  std::string_view name = look_up(table_of(architecture), number);
  if (name.empty() && knows_syscalls_of(architecture)) name = look_up(syscall_tables::kShared, number);
  return name.empty() ? fmt::format("syscall_{}", number) : std::string(name);
}

std::string errno_name(std::string_view architecture, int64_t number) {
  constexpr int64_t kLastSharedByAll = 34;
  const bool is_known = number <= kLastSharedByAll || knows_syscalls_of(architecture);
  const std::string_view name = is_known ? look_up(syscall_tables::kErrors, number) : "";
  return name.empty() ? fmt::format("errno_{}", number) : std::string(name);
}

}  // namespace kreel::analyzer
