// Turns the linker's names of C++ and Rust functions into those of the source, without parameter lists.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <string>

namespace kreel::analyzer {

// A crafted name can expand to terabytes, or take years to demangle. Such a name is left mangled.
class Demangler {
 public:
  // The result is valid until the next call, and only while `name` is.
  const std::string& demangle(const std::string& name);

 private:
  std::string demangle_on_thread(const std::string& name);

  absl::flat_hash_map<std::string, std::string> known_;
  size_t known_bytes_ = 0;
  // CPU time left for names that could be slow. Each name adds 0.5 ms, far more than a real one takes.
  std::chrono::nanoseconds allowance_ = std::chrono::milliseconds(500);
};

}  // namespace kreel::analyzer
