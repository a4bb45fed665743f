#include "format/model/module.h"

#include <xxhash.h>

#include <algorithm>

namespace kreel {

ModuleKey make_module_key(std::string_view identity) {
  return ModuleKey{XXH3_64bits(identity.data(), identity.size())};
}

size_t memory_of(const Symbol& symbol) {
  size_t bytes = sizeof symbol + symbol.name.size();
  for (const SourceFrame& frame : symbol.source)
    bytes += sizeof frame + frame.inlined.size() + frame.file.size();
  return bytes;
}

const Mapping* AddressSpace::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(mappings, address, {}, &Mapping::start);
  if (after == mappings.begin() || !std::prev(after)->contains(address)) return nullptr;
  return &*std::prev(after);
}

}  // namespace kreel
