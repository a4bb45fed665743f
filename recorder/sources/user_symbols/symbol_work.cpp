#include "recorder/sources/user_symbols/symbol_work.h"

#include <algorithm>
#include <utility>

namespace kreel::recorder {

SymbolWork::Request* SymbolWork::request(const Module& module) {
  if (bytes_ >= max_bytes_) return nullptr;
  const auto [entry, is_new] = modules_.try_emplace(module.key);
  if (is_new) {
    entry->second.module = module;
    bytes_ += sizeof(Request) + module.name.size() + module.build_id.size();
  }
  return &entry->second;
}

bool SymbolWork::see(const Module& module, const Sighting& sighting) {
  Request* entry = request(module);
  if (entry == nullptr) return false;
  if (entry->module.name != module.name) entry->module = module;
  const int64_t first =
      entry->sighting ? std::min(entry->sighting->unix_ns, sighting.unix_ns) : sighting.unix_ns;
  entry->sighting = sighting;
  entry->sighting->unix_ns = first;
  return true;
}

bool SymbolWork::ask(const Module& module, uint64_t offset) {
  Request* entry = request(module);
  if (entry == nullptr) return false;
  entry->offsets.push_back(offset);
  bytes_ += sizeof offset * 3 / 2;
  return true;
}

std::map<ModuleKey, SymbolWork::Request> SymbolWork::take() {
  bytes_ = 0;
  return std::exchange(modules_, {});
}

}  // namespace kreel::recorder
