#include "format/recording/presets/allocator_functions.h"

#include <algorithm>
#include <array>

namespace kreel {
namespace {

using enum AllocatorFunction::Kind;

// A name that begins or ends with '*' stands for all names with that end or that beginning. The first entry
// that fits decides. The other entry points of these allocators call one of these.
constexpr auto kFunctions = std::to_array<AllocatorFunction>({
    {"malloc", returns, "size={0}"},
    {"calloc", returns, "count={0}, size={1}"},
    {"realloc", returns, "ptr={0}, size={1}"},
    {"memalign", returns, "size={1}"},
    {"aligned_alloc", returns, "size={1}"},
    {"valloc", returns, "size={0}"},
    {"pvalloc", returns, "size={0}"},
    {"mallocx", returns, "size={0}"},
    {"rallocx", returns, "ptr={0}, size={1}"},
    {"zalloc", returns, "size={0}"},
    {"malloc_aligned", returns, "size={0}"},
    {"zalloc_aligned", returns, "size={0}"},
    {"realloc_aligned", returns, "ptr={0}, size={1}"},
    {"posix_memalign", stores, "place={0}, size={2}"},
    {"free", frees, "ptr={0}"},
    {"cfree", frees, "ptr={0}"},
    {"dallocx", frees, "ptr={0}"},
    {"sdallocx", frees, "ptr={0}"},
    {"free_sized", frees, "ptr={0}"},
    {"free_aligned_sized", frees, "ptr={0}"},
    {"strdup", wraps, ""},
    {"strndup", wraps, ""},
    {"reallocarray", wraps, ""},
    {"mmap", maps, "size={1}, prot={2}"},
    {"mremap", maps, "ptr={0}, old_size={1}, size={2}"},
    {"munmap", resizes, "ptr={0}, old_size={1}"},
    {"brk", resizes, "end={0}"},
    {"sbrk", wraps, "step={0}"},
    // operator new and operator delete, with all their overloads but the placement forms.
    {"_ZnwmRKSt9nothrow_t", throws, "size={0}"},
    {"_ZnamRKSt9nothrow_t", throws, "size={0}"},
    {"_ZnwmSt11align_val_t*", throws, "size={0}"},
    {"_ZnamSt11align_val_t*", throws, "size={0}"},
    {"_Znwm", throws, "size={0}"},
    {"_Znam", throws, "size={0}"},
    {"_ZdlPv", frees, "ptr={0}"},
    {"_ZdlPvm", frees, "ptr={0}"},
    {"_ZdlPvRKSt9nothrow_t", frees, "ptr={0}"},
    {"_ZdlPvSt11align_val_t*", frees, "ptr={0}"},
    {"_ZdlPvmSt11align_val_t", frees, "ptr={0}"},
    {"_ZdaPv", frees, "ptr={0}"},
    {"_ZdaPvm", frees, "ptr={0}"},
    {"_ZdaPvRKSt9nothrow_t", frees, "ptr={0}"},
    {"_ZdaPvSt11align_val_t*", frees, "ptr={0}"},
    {"_ZdaPvmSt11align_val_t", frees, "ptr={0}"},
    // Rust's default allocator.
    {"*__rdl_alloc", wraps, ""},
    {"*__rdl_alloc_zeroed", wraps, ""},
    {"*__rdl_realloc", wraps, ""},
});

bool fits(std::string_view pattern, std::string_view name) {
  if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

}  // namespace

const AllocatorFunction* find_allocator_function(std::string_view symbol) {
  // Names such as "_Znwm.cold" and "_Znwm$plt" are no entry points. And many programs have a zalloc of their
  // own.
  if (symbol.find_first_of(".$") != std::string_view::npos || symbol == "zalloc") return nullptr;
  for (const std::string_view prefix : {"je_", "_rjem_", "tc_", "mi_"}) {
    if (symbol.starts_with(prefix)) symbol.remove_prefix(prefix.size());
  }
  const auto* found =
      std::ranges::find_if(kFunctions, [&](const AllocatorFunction& one) { return fits(one.name, symbol); });
  return found != kFunctions.end() ? found : nullptr;
}

bool is_allocator_library(std::string_view path) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"libc.so", "libc-2", "libc.musl", "ld-musl", "libjemalloc", "libtcmalloc", "libmimalloc"});
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kNames, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace kreel
