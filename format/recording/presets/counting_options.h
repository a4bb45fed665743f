// Options shared by the presets that count events.
#pragma once

#include "format/recording/presets/preset.h"

namespace kreel {

struct CountingOptions {
  std::optional<Duration> interval;
  bool in_guests = false;

  // The object must not move afterwards.
  std::vector<PresetOption> options();
};

}  // namespace kreel
