#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

// The latest title of each process, from a trace that was recorded with --titles.
class Titles {
 public:
  // For Replay::model.
  explicit Titles(Replay& replay);
  Titles(const Titles&) = delete;
  Titles& operator=(const Titles&) = delete;

  bool empty() const { return by_pid_.empty(); }
  // Empty if it is not known, or if the pid has belonged to several processes.
  std::string_view of(Pid pid) const;

 private:
  struct Entry {
    std::string title;
    bool is_reused = false;
    bool is_of_earlier_file = false;

    void set(std::string_view text) {
      is_reused |= std::exchange(is_of_earlier_file, false) && text != title;
      title = text;
    }
  };

  absl::flat_hash_map<Pid, Entry> by_pid_;
};

}  // namespace kreel::analyzer
