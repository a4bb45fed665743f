// The stretches that each CPU spent in interrupt handlers, from whichever entries and exits were recorded.
#pragma once

#include "analyzer/replay/replay.h"

namespace kreel::timeline {

struct InterruptSpan {
  Cpu cpu{};
  Time begin{};
  Time end{};
  TypeId entry{};
  bool is_soft = false;  // a hard one may lie inside a soft one
};

// Subscribes. Nothing is paired across a gap. Returns the types that it took.
std::vector<TypeId> on_interrupt_spans(Replay& replay, std::function<void(const InterruptSpan&)> handler);

}  // namespace kreel::timeline
