// Notices kernel modules coming and going. perf has no record for that, but each raises the kernel's count of
// device events, which is cheap to read.
#pragma once

#include <map>
#include <string>

#include "format/base/file.h"

namespace kreel::recorder {

class ModuleWatch {
 public:
  struct Loaded {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t generation = 0;  // differs each time that it is loaded

    bool operator==(const Loaded&) const = default;
  };
  using Modules = std::map<std::string, Loaded, std::less<>>;

  struct Changes {
    std::vector<uint64_t> gone;  // their starts
    bool has_new = false;
    // There were enough other events for a module to have come and gone unseen, at any free address.
    bool may_hide_others = false;
  };

  explicit ModuleWatch(std::string list_path) : list_path_(std::move(list_path)) {}

  const Modules& modules() const { return modules_; }

  // Returns whether anything has changed since the last look.
  bool look();
  // A module is announced only when it has initialised. This finds one that is still at it.
  bool look_for_starting();
  Changes take_changes() { return std::exchange(changes_, {}); }

 private:
  std::optional<uint64_t> count_events();
  Modules read_list();

  std::string list_path_;
  UniqueFd counter_;
  std::optional<uint64_t> events_;
  bool has_looked_ = false;
  bool is_unsettled_ = false;  // some module is starting or stopping
  Modules modules_;
  Changes changes_;
};

}  // namespace kreel::recorder
