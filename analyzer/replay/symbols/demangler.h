// Turns the linker's names of C++ and Rust functions into those of the source, without parameter lists.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <string>

namespace kreel::analyzer {

// A short name can be made to demangle into terabytes, or for years. Such a one is left as it is.
class Demangler {
 public:
  // Valid until the next call, and no longer than `name`.
  const std::string& demangle(const std::string& name);

 private:
  std::string demangle_apart(const std::string& name);

  absl::flat_hash_map<std::string, std::string> known_;
  size_t known_bytes_ = 0;
  // CPU time left for names that could be slow. Each adds a little, far more than an honest one takes.
  std::chrono::nanoseconds allowance_ = std::chrono::milliseconds(500);
};

}  // namespace kreel::analyzer
