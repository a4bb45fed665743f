#include "format/model/cgroup.h"

#include <xxhash.h>

#include "format/base/strings.h"

namespace kreel {

Cgroup::Cgroup(std::string_view path, std::string_view container, std::string_view pod)
    : path_(path.substr(0, kLongestText)),
      container_(container.substr(0, kLongestText)),
      pod_(pod.substr(0, kLongestText)),
      key_(0) {
  for (const std::string* text : {&path_, &container_, &pod_})
    key_ = XXH3_64bits_withSeed(text->data(), text->size(), key_ + 1);
}

std::string_view Cgroup::unit() const {
  std::string_view unit;
  for (const std::string_view part : split(path_, '/')) {
    if (part.ends_with(".service") || part.ends_with(".scope")) unit = part;
  }
  return unit;
}

std::string Cgroup::name() const {
  if (!pod_.empty()) return container_.empty() ? pod_ : pod_ + "/" + container_;
  if (!container_.empty()) return container_;
  // The name starts at the unit, so that the cgroups within one unit stay apart.
  const std::string_view own_unit = unit();
  return own_unit.empty() ? path_ : path_.substr(static_cast<size_t>(own_unit.data() - path_.data()));
}

bool is_within_cgroup(std::string_view path, std::string_view ancestor) {
  if (ancestor.ends_with('/')) ancestor.remove_suffix(1);
  return path.starts_with(ancestor) && (path.size() == ancestor.size() || path[ancestor.size()] == '/');
}

}  // namespace kreel
