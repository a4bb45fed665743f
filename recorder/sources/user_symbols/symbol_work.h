// The requests that the drain thread collects for the SymbolResolver's next batch.
#pragma once

#include <map>

#include "recorder/sources/user_symbols/module_reader.h"

namespace kreel::recorder {

class SymbolWork {
 public:
  struct Request {
    Module module;
    std::optional<Sighting> sighting;  // the latest, with the time of the first
    std::vector<uint64_t> offsets;
  };

  explicit SymbolWork(size_t max_bytes) : max_bytes_(max_bytes) {}

  // Each returns false, and adds nothing, if there is no room.
  bool see(const Module& module, const Sighting& sighting);
  bool ask(const Module& module, uint64_t offset);
  // Leaves this empty.
  std::map<ModuleKey, Request> take();
  bool empty() const { return modules_.empty(); }

 private:
  Request* request(const Module& module);

  std::map<ModuleKey, Request> modules_;
  size_t max_bytes_;
  size_t bytes_ = 0;
};

}  // namespace kreel::recorder
