// The options of the presets that count.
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
