// Settings by which the recorder admits what it missed from the start, and so for no time that a gap could
// name.
#pragma once

#include <array>
#include <string_view>

namespace kreel::shortfall {

struct Kind {
  std::string_view setting;
  std::string_view warning;
};

inline constexpr Kind kThreads{
    "missed.threads",
    "the target kept starting threads while the recorder attached; those few may be missed"};
inline constexpr Kind kEarlierNames{
    "missed.earlier_names",
    "/proc is not that of the recorder's pid namespace, so tasks that already ran have no names"};
inline constexpr std::array kAll{kThreads, kEarlierNames};

}  // namespace kreel::shortfall
