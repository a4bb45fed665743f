// The functions through which programs get memory and give it back.
#pragma once

#include <cstdint>
#include <string_view>

namespace kreel {

struct AllocatorFunction {
  enum class Kind : uint8_t {
    returns,  // returns an object, and never throws, so that a return probe is safe
    throws,   // returns an object or throws
    stores,   // stores an object's address where its first argument points
    wraps,    // calls one of the others
    frees,
    maps,     // returns a mapping, and never throws
    resizes,  // changes the mappings, and returns nothing of interest
  };

  std::string_view name;
  Kind kind;
  std::string_view arguments;  // as a probe fetches them; {0} to {2} stand for the argument registers
};

// Knows the C library's names, those of jemalloc, tcmalloc and mimalloc, and the mangled ones of C++ and
// Rust. Null for any other function.
const AllocatorFunction* find_allocator_function(std::string_view symbol);

// Whether the file's name is that of a C library or of one of those allocators.
bool is_allocator_library(std::string_view path);

}  // namespace kreel
