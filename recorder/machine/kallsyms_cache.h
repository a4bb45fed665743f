#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kreel::recorder {

// The kernel takes 50 to 200 ms to print /proc/kallsyms, which is most of the cost of a short recording. So
// root's first recording keeps a copy of the lines that it needs, which only root can read, and later ones
// use that.
struct KallsymsCache {
  // Returns whether the line is needed, and so belongs in the copy.
  using Visitor = std::function<bool(std::string_view line)>;

  std::string kallsyms;
  std::string copy;     // its path; empty for no copy
  std::string modules;  // a text that differs whenever the loaded modules do

  void for_each_line(const Visitor& visit) const;
};

}  // namespace kreel::recorder
