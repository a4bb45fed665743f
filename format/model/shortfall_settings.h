// Trace settings that say what the recorder missed at startup. Unlike gaps, these have no time range.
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
    "the target kept starting threads while the recorder attached; some of them may be missed"};
inline constexpr Kind kEarlierNames{
    "missed.earlier_names",
    "/proc belongs to another pid namespace, so tasks that were already running have no names"};
inline constexpr std::array kAll{kThreads, kEarlierNames};

}  // namespace kreel::shortfall
