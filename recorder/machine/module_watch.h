// Detects kernel modules being loaded and unloaded. perf has no record for that, but each change raises the
// kernel's uevent counter, which is cheap to read.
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
    std::vector<uint64_t> gone;  // the start addresses of unloaded modules
    bool has_new = false;
    // There were enough other uevents that a module may have been loaded and unloaded unseen, at any address.
    bool may_hide_others = false;
  };

  explicit ModuleWatch(std::string list_path) : list_path_(std::move(list_path)) {}

  // Whether no module was being loaded or unloaded at the last look.
  bool is_settled() const { return !is_unsettled_; }
  const Modules& modules() const { return modules_; }

  // Returns whether anything has changed since the last look.
  bool look();
  // A module's uevent comes only after its init function. Returns whether one was found that is still in it.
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
