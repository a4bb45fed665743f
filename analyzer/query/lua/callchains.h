// Converts stacks to the strings of e.callchain, and lines of those strings back to frames.
#pragma once

#include <map>

#include "analyzer/query/lua/subscription.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/flame_tree.h"

namespace kreel::analyzer {

class Callchains {
 public:
  explicit Callchains(Replay& replay) : replay_(replay) {}

  // A function on each line, innermost first; an address without a name is 16 hex digits. Valid until the
  // next call.
  const std::string& text(const Stack* stack, ChainParts parts);
  // Names an address that is in the event's stack or in the kernel.
  std::string name_address(const Event& event, uint64_t address);

  // The frame for one line of text(). An address is looked up again, and an unknown line becomes a label.
  FlameFrame frame(std::string_view line);

 private:
  struct Rendered {
    ChainParts parts;
    std::string text;
    Time stale_at = kEndOfTime;
  };
  // An address that had no name.
  struct Place {
    std::optional<Mapping> mapping;  // unset if the address was in no mapping, or in several
    Location location;
  };

  void render(const Stack* stack, Rendered& rendered);
  void remember_place(const std::string& line, const Location& location);
  NamedFrame name(const Location& location);

  Replay& replay_;
  std::vector<Rendered> rendered_;  // emptied when large
  StackCache rendered_numbers_;     // each stack's index in rendered_, plus 1
  size_t rendered_bytes_ = 0;
  std::map<std::string, FrameOrigin, std::less<>> functions_;
  std::map<std::string, Place, std::less<>> places_;
  std::string empty_;
};

}  // namespace kreel::analyzer
