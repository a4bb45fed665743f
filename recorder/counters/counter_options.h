#pragma once

#include "recorder/events/target.h"
#include "recorder/session/extension.h"

namespace kreel {

struct CounterOptions {
  bool wanted = false;
  Duration interval = std::chrono::seconds(1);

  void declare(Options& options);
};

std::unique_ptr<Extension> make_counter_recorder(const CounterOptions& options, const Target& target);

}  // namespace kreel
