#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/system/events/event_format.h"

namespace kreel::recorder {

// The kernel's list of tracepoints. tracefs is accessed only on first use, so counters work without it.
class Tracefs {
 public:
  // Mounts tracefs if need be. Throws an Error that says how to get access.
  const std::string& root();
  bool is_available();

  // "system:name" of every event, sorted; without the probes that recorders made for themselves.
  const std::vector<std::string>& event_names();
  bool has_event(std::string_view name);
  EventFormat format(std::string_view name);

 private:
  std::string format_path(std::string_view name);

  std::string root_;
  std::vector<std::string> names_;
};

// Every probe group that a recorder makes starts with this.
inline constexpr std::string_view kProbeGroupPrefix = "kreel_";

}  // namespace kreel::recorder
