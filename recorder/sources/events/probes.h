#pragma once

#include <absl/container/flat_hash_map.h>

#include "format/recording/selectors/selector.h"
#include "recorder/machine/tracefs.h"

namespace kreel::recorder {

// The kprobes and uprobes of one recorder, in a tracefs group named after its pid. The kernel keeps a probe
// until it is removed, and removes none that is open, so this must outlive their events.
class Probes {
 public:
  explicit Probes(Tracefs& tracefs);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  // Returns the new tracepoint's "group:name". A probe that can kill a program needs `allows_danger`.
  std::string add(const EventSelector& selector, bool allows_danger);
  // Removes the probes left behind by recorders that no longer run.
  void remove_stale();

  // For each kprobe by its "group:name", how often it was hit while it could not run. Thread-safe.
  absl::flat_hash_map<std::string, uint64_t> read_misses() const;

 private:
  struct Made {
    std::string list;  // the file that lists it
    std::string name;
  };

  bool is_stale(std::string_view group) const;
  std::string explain_refusal(const EventSelector& selector, const std::string& name, int code);

  Tracefs& tracefs_;
  std::string group_;
  std::vector<Made> made_;
  std::string profile_path_;  // empty until there is a kprobe
};

}  // namespace kreel::recorder
