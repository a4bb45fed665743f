// Makes unique names for tables and columns. They come from an untrusted trace, and SQL ignores their case.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kreel::analyzer {

class NameSet {
 public:
  bool has(std::string_view name) const { return taken_.contains(key_of(name)); }
  // The name, made printable and of a bounded length. If that is taken, it gets "_2", "_3" and so on.
  std::string claim(std::string_view name);

  // Names that would clash have the same key.
  static std::string key_of(std::string_view name);

 private:
  std::map<std::string, unsigned> taken_;  // each key, and the last suffix number used for it
};

}  // namespace kreel::analyzer
