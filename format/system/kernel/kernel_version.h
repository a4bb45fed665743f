#pragma once

#include <compare>
#include <cstdio>
#include <string>

namespace kreel {

struct KernelVersion {
  int major = 0;
  int minor = 0;
  int patch = 0;

  // Parses a release such as "6.12.9-amd64". Missing parts are 0.
  static KernelVersion parse(const std::string& release) {
    KernelVersion version;
    std::sscanf(release.c_str(), "%d.%d.%d", &version.major, &version.minor, &version.patch);
    return version;
  }
  auto operator<=>(const KernelVersion&) const = default;
};

}  // namespace kreel
