#include "format/recording/presets/counting_options.h"

#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel {

std::vector<PresetOption> CountingOptions::options() {
  using namespace std::chrono_literals;
  return {{"--count-interval", "DURATION", "The time between readings of counted events (default: 1s)",
           [this](std::string_view text) {
             interval = parse_duration_or_ms(text);
             if (interval < 10ms || interval > 1h) throw UsageError("it must be from 10ms to 1h");
           }},
          {"--guest", "", "Count hardware events only while a virtual machine runs",
           [this](std::string_view) { in_guests = true; }}};
}

}  // namespace kreel
